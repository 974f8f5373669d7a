"""Reads theme files: the built-in ones beside this module, then the user's own."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.terminal_theme import TerminalTheme
from textual.color import Color, ColorParseError
from textual.theme import Theme

BUILT_IN = Path(__file__).parent
TEXTUAL_COLORS = ("background", "surface", "panel", "foreground", "primary", "accent", "success", "warning", "error")
# Black, red, green, yellow, blue, magenta, cyan and white. Cards and logs name these, and so follow the theme.
ANSI_COLORS = ("muted", "error", "success", "warning", "primary", "accent", "primary", "foreground")


@dataclass(frozen=True)
class Palette:
    name: str
    dark: bool
    syntax: str
    colors: dict[str, str]

    def for_widgets(self) -> Theme:
        own: dict[str, Any] = {name: self.colors[name] for name in TEXTUAL_COLORS}
        variables = {name: value for name, value in self.colors.items() if name not in own}
        variables |= {
            "syntax": self.syntax,
            "text-muted": self.colors["muted"],
            "border-blurred": Color.parse(own["panel"]).blend(Color.parse(self.colors["muted"]), 0.35).hex,
            "scrollbar": own["panel"],
            "scrollbar-background": own["background"],
        }
        return Theme(self.name, dark=self.dark, variables=variables, **own)

    def for_text(self) -> TerminalTheme:
        rgb = {name: Color.parse(value).rgb for name, value in self.colors.items()}
        return TerminalTheme(rgb["background"], rgb["foreground"], [rgb[name] for name in ANSI_COLORS])


def load_palettes(own_folder: Path) -> tuple[dict[str, Palette], list[str]]:
    """Every usable theme by name, and a sentence for each file that is not."""
    palettes = {path.stem: Palette(path.stem, **_read(path)) for path in sorted(BUILT_IN.glob("*.toml"))}
    bases = {True: palettes["dark"], False: palettes["light"]}
    problems = []
    for path in sorted(own_folder.glob("*.toml")):
        try:
            data = _read(path)
            palettes[path.stem] = _over(bases[data.get("dark") is not False], path.stem, data)
        except (OSError, ValueError, ColorParseError) as error:
            problems.append(f"The theme {path} is not used: {error}")
    return palettes, problems


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8-sig"))


def _over(base: Palette, name: str, data: dict[str, Any]) -> Palette:
    from pygments.styles import get_style_by_name

    for key, value in data.items():
        if not isinstance(value, {"dark": bool, "syntax": str, "colors": dict}.get(key, ())):
            raise ValueError(f"{key} does not fit. A theme has dark (true or false), syntax (a name) and [colors]")
    colors = dict(base.colors)
    for key, value in data.get("colors", {}).items():
        if key not in colors:
            raise ValueError(f"there is no colour {key!r}. The colours are {', '.join(colors)}")
        colors[key] = Color.parse(str(value)).hex6
    syntax = data.get("syntax", base.syntax)
    get_style_by_name(syntax)  # an unknown name is a ValueError
    return Palette(name, base.dark, syntax, colors)
