"""Freeform shell code."""

import codecs
from collections.abc import Sequence

from siteops_core.base.context import Context
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.commands.schemas import CodeValue, Manage
from siteops_core.jobs.commands.wp_cli import ADVICE, NOT_FOUND, start_code
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.sites.models import Environment

ENDLESS_OUTPUT_BYTES = 64 * 1024 * 1024


@operation("run-code", lane=Lane.COMMAND)
def run_code(work: Work, code: str) -> None:
    decoders = [codecs.getincrementaldecoder("utf-8")("replace") for _ in ("stdout", "stderr")]
    printed, lacks_wp = 0, False
    with start_code(work, code.replace("\r\n", "\n")) as process:
        for chunk in process:
            work.write(decoders[chunk.is_stderr].decode(chunk.data))
            printed += len(chunk.data)
            lacks_wp = lacks_wp or bool(NOT_FOUND.search(chunk.data))
            if printed > ENDLESS_OUTPUT_BYTES:
                raise Failed(f"The command was ended after printing {ENDLESS_OUTPUT_BYTES >> 20} MB.")
        work.write("".join(decoder.decode(b"", final=True) for decoder in decoders))
        if process.exit_code:
            said = f"The command ended with exit code {process.exit_code}. {ADVICE if lacks_wp else ''}"
            raise Failed(said.strip(), exit_code=process.exit_code)
        if lacks_wp:
            work.say(ADVICE)


@site_command("run", raw=True)
def start_run(ctx: Context, targets: Sequence[Environment], inputs: CodeValue) -> Job:
    """Run the shell code in `value`. The reply is its bare output."""
    return start_job(ctx, run_code, inputs.value, targets)


@site_command("manage")
def start_manage(ctx: Context, targets: Sequence[Environment], inputs: Manage) -> Job:
    """Run the shell code in `arguments.input`."""
    return start_job(ctx, run_code, inputs.arguments.input, targets)
