"""`tsignal models list`, `fetch`, `verify` and `add`."""

import argparse
from pathlib import Path

from tsignal_plugin.cli.options import Commands, add_registry
from tsignal_plugin.errors import ModelError


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("models", help="list, download and check models")
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    for name, command, summary, names in (
        ("list", show, "show every model and base encoder", None),
        ("fetch", fetch, "download what a model needs", "+"),
        ("verify", verify, "check files by SHA-256 (by default, all that are present)", "*"),
    ):
        action = actions.add_parser(name, help=summary, description=summary)
        action.set_defaults(command=command)
        if names:
            action.add_argument("names", nargs=names, metavar="NAME")
        add_registry(action)
    action = actions.add_parser("add", help="list a model folder in a registry file")
    action.set_defaults(command=add)
    action.add_argument("name", metavar="NAME")
    action.add_argument("folder", type=Path, metavar="DIR")
    action.add_argument("--registry", required=True, type=Path, metavar="FILE")
    action.add_argument("--description", default="")


def add(arguments: argparse.Namespace) -> None:
    from tsignal_plugin.registry import register

    register(arguments.registry, arguments.name, arguments.folder, arguments.description)


def show(arguments: argparse.Namespace) -> None:
    from tsignal_plugin.registry import Registry

    registry = Registry(arguments.cache, arguments.registry)
    print("name\trole\tMB\tstatus\tdescription")
    for name, entry in registry.entries.items():
        parts = map(registry.entry, registry.with_needs(name))
        size = sum(source.size for part in parts for source in part.files.values())
        status = "ready" if registry.is_present(name) else "not fetched"
        print(f"{name}\t{entry.role}\t{size / 1e6:.1f}\t{status}\t{entry.description}")


def fetch(arguments: argparse.Namespace) -> None:
    from tsignal_plugin.registry import Registry

    registry = Registry(arguments.cache, arguments.registry)
    for name in registry.with_needs(*arguments.names):
        print(f"{name}\t{next(iter(registry.fetch(name).values())).parent}")


def verify(arguments: argparse.Namespace) -> None:
    from tsignal_plugin.registry import Registry

    registry = Registry(arguments.cache, arguments.registry)
    names = registry.with_needs(*arguments.names)
    bad = []
    for name in names or registry.entries:
        for file, path in registry.paths(name).items():
            state = registry.state(name, file)
            if state == "missing" and not names and registry.entry(name).files[file].url:
                continue  # never fetched, and not asked about
            print(f"{name}\t{state}\t{path}")
            if state != "ok":
                bad.append(path)
    if bad:
        raise ModelError(f"missing or damaged: {', '.join(map(str, bad))}; fetch or install again")
