import click

from siteops_core.cli.groups import siteops


@siteops.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands, options and sites in SHELL.

    For bash, add this line to ~/.bashrc: eval "$(siteops completion bash)"
    """
    from click.shell_completion import shell_complete

    shell_complete(siteops, {}, "siteops", "_SITEOPS_COMPLETE", f"{shell}_source")
