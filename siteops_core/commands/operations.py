"""Freeform shell code."""

import codecs

from siteops_core.jobs.models import Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.settings import JobSettings
from siteops_core.jobs.work import Failed, Work

ENDLESS_OUTPUT_BYTES = 64 * 1024 * 1024


@operation("run-code", lane=Lane.COMMAND)
def run_code(work: Work, code: str) -> None:
    decoders = [codecs.getincrementaldecoder("utf-8")("replace") for _ in ("stdout", "stderr")]
    printed = 0
    timeout = work.installation.configured(JobSettings).command_timeout
    with work.connection.stream(code.replace("\r\n", "\n"), timeout=timeout) as process:
        for chunk in process:
            work.write(decoders[chunk.is_stderr].decode(chunk.data))
            printed += len(chunk.data)
            if printed > ENDLESS_OUTPUT_BYTES:
                raise Failed(f"The command was ended after printing {ENDLESS_OUTPUT_BYTES >> 20} MB.")
        work.write("".join(decoder.decode(b"", final=True) for decoder in decoders))
        if process.exit_code:
            raise Failed(f"The command ended with exit code {process.exit_code}.", exit_code=process.exit_code)
