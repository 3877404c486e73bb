"""What workers and other clients report to POST /api, and the records that they copy from POST /cli/connect."""
