"""From a configuration to the HDL of the endpoint, or of any other module with `ports(config)`."""

from dataclasses import replace
from importlib import import_module

from jinja2 import Environment, PackageLoader, StrictUndefined

from farfifo import __version__
from farfifo.config import Config
from farfifo.errors import UserError
from farfifo.flow.convert import Design, convert
from farfifo.flow.ports import flatten

ENDPOINT = "farfifo.hdl.endpoint"
_AXIS_ENDPOINT = "farfifo.hdl.axis.axis_endpoint"

_TEMPLATES = Environment(
    loader=PackageLoader("farfifo.flow"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def generate(config: Config, module: str = ENDPOINT) -> Design:
    """The block that `module` is named after, as `config.name` in `config.language`."""
    if module == ENDPOINT and config.interface == "axis":
        module = _AXIS_ENDPOINT
    source = import_module(module)
    arguments = source.ports(config)
    if config.name.lower() in flatten(arguments):
        raise UserError(f"name is {config.name!r}, but must differ from the name of every port")
    design = convert(getattr(source, module.rpartition(".")[2]), arguments, config.name, config.language)
    return replace(design, text=_render(f"module.{config.language}", design, config, module=module))


def constraints(design: Design, config: Config) -> dict[str, str]:
    """The text of the clock-crossing constraints for Vivado, Quartus and ISE, by file name."""
    suffixes = ("xdc", "sdc", "ucf") if design.crossings else ()
    return {f"{design.name}.{suffix}": _render(f"crossings.{suffix}", design, config) for suffix in suffixes}


def instantiation(design: Design, config: Config) -> dict[str, str]:
    """A template to paste, by file name. Its suffix keeps it out of `*.v` and `*.vhd`."""
    suffix = "veo" if design.language == "verilog" else "vho"
    return {f"{design.name}.{suffix}": _render(f"instance.{suffix}", design, config)}


def _render(template: str, design: Design, config: Config, **more: str) -> str:
    return _TEMPLATES.get_template(f"{template}.j2").render(
        design=design, config=config, version=__version__, **more
    )
