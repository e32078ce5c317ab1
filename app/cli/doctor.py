"""`fewcam doctor`."""

import itertools
import json
from dataclasses import asdict

import click

from .console import one_line, progress_display


@click.command(short_help="Report what fewcam finds on this computer, and how to fix what is missing.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the text.")
def doctor(as_json: bool) -> int:
    """List cameras, serial ports, devices, runtimes, the cache and system libraries, with a fix for each problem.

    It opens no camera or port, and uses no network.
    """
    from .diagnosis import findings

    with progress_display() as report:
        found = list(findings(report))
    if as_json:
        click.echo(json.dumps({"results": list(map(asdict, found))}, indent=1))
        return 0
    for topic, some in itertools.groupby(found, lambda finding: finding.topic):
        click.echo(topic)
        for finding in some:
            click.echo(f"  {'--' if finding.cure else 'ok'}  {one_line(finding.text)}")
            if finding.cure:
                click.echo(f"      {one_line(finding.cure)}")
    return 0
