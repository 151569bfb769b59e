"""The plain-text templates beside this module."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def filled(name: str, **values: object) -> bytes:
    environment = Environment(
        loader=PackageLoader("judge.organising", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(f"{name}.j2").render(values).encode()
