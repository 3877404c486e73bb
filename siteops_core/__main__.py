from siteops_core.cli import main

main(prog_name="siteops")
