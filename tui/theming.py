"""Puts the themes into the application, and switches between them."""

from pathlib import Path

from textual.app import App

from themes.loader import load_palettes

WITHOUT_COLOUR = {"input-cursor-text-style": "reverse", "block-cursor-text-style": "reverse"}


class Themes:
    def __init__(self, app: App[None], own_folder: Path, name: str) -> None:
        self._app = app
        self.palettes, self.problems = load_palettes(own_folder)
        if name not in self.palettes:
            self.problems.append(f"There is no theme {name!r}. The themes are {', '.join(self.palettes)}.")
            name = "dark"
        for palette in self.palettes.values():
            theme = palette.for_widgets()
            theme.variables |= WITHOUT_COLOUR if app.no_color else {}
            app.register_theme(theme)
        # Plain assignment would style and draw the first screen a second time.
        app.set_reactive(App.theme, name)
        app.set_reactive(App.ansi_theme_dark, self.palettes[name].for_text())
        app.set_reactive(App.ansi_theme_light, self.palettes[name].for_text())
        app._refresh_truecolor_filter(app.ansi_theme)
        app.stylesheet.set_variables(app.get_css_variables())

    def use(self, name: str) -> None:
        app = self._app
        app.ansi_theme_dark = app.ansi_theme_light = self.palettes[name].for_text()
        app.theme = name
        app.clear_notifications()
        app.notify(f'To keep this theme, put theme = "{name}" under [tui] in your configuration.', timeout=4)

    def use_next(self) -> None:
        names = list(self.palettes)
        self.use(names[(names.index(self._app.theme) + 1) % len(names)])
