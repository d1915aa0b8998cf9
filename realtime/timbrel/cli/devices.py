"""`timbrel devices`."""

import json
from dataclasses import asdict

import click

from timbrel.audio.devices import input_devices
from timbrel.cli.tables import print_table


@click.command("devices")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def command(as_json: bool) -> None:
    """List the microphones and other inputs. Give one's number or name to --device."""
    devices = input_devices()
    if not devices:
        click.echo("There is no input device. Files, pipes and `timbrel demo` need none.", err=True)
    elif as_json:
        click.echo("\n".join(json.dumps(asdict(device)) for device in devices))
    else:
        rows = [
            (f"{d.index}", d.name, f"{d.channels}", f"{d.sample_rate}", d.host, "default" if d.default else "")
            for d in devices
        ]
        print_table([("Number", "Name", "Channels", "Hz", "System", ""), *rows])
