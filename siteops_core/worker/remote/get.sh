#!/bin/sh
# Usage: get.sh PATH
cat <"$1"
