"""The theme's colours as styles for drawing lines."""

from rich.style import Style
from textual.widget import Widget

MATCH = Style(reverse=True, bold=True)


class Palette:
    def __init__(self, widget: Widget) -> None:
        base = widget.visual_style

        def blend(style: str) -> Style:
            return (base + widget.app.stylesheet.parse_style(style)).rich_style

        def ink(colour: str) -> Style:
            return Style(color=blend(colour).color)

        def paper(colour: str) -> Style:
            return Style(bgcolor=blend(f"on {colour}").bgcolor)

        colourless = widget.app.no_color
        self.syntax = widget.app.theme_variables["syntax"]
        self.plain = base.rich_style
        self.muted = ink("$foreground 60%")
        self.good = ink("$text-success")
        self.bad = ink("$text-error")
        self.warning = ink("$text-warning")
        self.accent = ink("$text-primary")
        self.heading = paper("$foreground 12%")
        self.note = paper("$foreground 6%")
        self.alarm = paper("$error 25%") + Style(bold=True)
        self.cursor = Style(reverse=True) if colourless else paper("$primary 35%")
        word = Style(bold=True, underline=colourless)
        self.line = {"+": paper("$diff-added"), "-": paper("$diff-removed"), " ": Style()}
        self.word = {"+": paper("$diff-added-word") + word, "-": paper("$diff-removed-word") + word}
