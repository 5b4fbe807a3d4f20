"""DSH's page in Chromium, used as a person uses it."""

from playwright.sync_api import expect

from tests.browser import PATIENCE
from tests.real_dsh.web import eventually


class Tab:
    def __init__(
        self, browser, dsh, locale="en-US", prepare=lambda page: None, has_plugin=True, **options
    ):
        options = {
            "viewport": {"width": 1100, "height": 800},
            "reduced_motion": "reduce",
            **options,
        }
        context = browser.new_context(locale=locale, **options)
        context.set_default_timeout(PATIENCE)
        # With only loopback, Chromium reports no network, and DSH's page would not connect.
        context.add_init_script("Object.defineProperty(navigator, 'onLine', { value: true })")
        self.page, self.errors = context.new_page(), []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        prepare(self.page)
        self.page.goto(dsh.login)
        self.plugin = self.page.locator("link[href*='api/dsh-gc']")
        self._wait(has_plugin)
        self.dialog = self.page.locator("dialog.gc-dialog").last
        self.notices = self.page.locator(".gc-notice")
        self.notice = self.notices.last
        self.storage = self.page.locator(".gc-storage")

    def _wait(self, has_plugin=True):
        """For the plugin, and for the tab's first session, which would close any Settings."""
        if has_plugin:
            self.plugin.wait_for(state="attached")
        self.page.wait_for_function("localStorage['dsh.sessions.current']?.includes('sessionId')")

    def reload(self):
        self.page.evaluate("delete localStorage['dsh.sessions.current']")
        self.page.reload()
        self._wait()

    def row(self, title):
        return self.page.get_by_role("treeitem").filter(
            has=self.page.get_by_text(title, exact=True)
        )

    def show_all(self):
        self.page.get_by_role("button", name="more sessions").click()
        return self

    def menu(self, title):
        self.row(title).hover()
        self.row(title).get_by_role("button").first.click()
        return self.page.get_by_role("menu")

    def ask_to_delete(self, title):
        self.menu(title).get_by_role("menuitem", name="Delete session…").click()
        return self.dialog

    def press(self, name, inside=None):
        (inside or self.dialog).get_by_role("button", name=name, exact=True).click()

    def confirm(self, name, notice):
        self.press(name)
        expect(self.dialog).to_have_count(0)  # the notice may still be that of the last job
        expect(self.notice).to_contain_text(notice)

    def delete(self, title):
        self.ask_to_delete(title)
        self.confirm("Delete", f"Moved “{title}” to the trash.")

    def undo(self):
        self.press("Undo", self.notices.filter(has=self.page.get_by_text("Undo", exact=True)).last)
        expect(self.notice).to_contain_text("Undone.")

    def open(self, title):
        self.row(title).click()
        expect(self.page.get_by_role("navigation", name="Session hierarchy")).to_have_text(title)

    def say(self, text):
        self.page.get_by_role("textbox", name="Message or run").fill(text)
        self.press("Send message", self.page)

    def open_storage(self, tab, way=("Account menu", "Settings", "Storage")):
        self.press(way[0], self.page)
        self.page.get_by_role("menuitem", name=way[1]).click()
        self.press(way[2], self.page)
        return self.turn_to(tab)

    def restore(self, title):
        trash = self.turn_to("Trash")
        trash.get_by_label(title, exact=True).check()
        self.press("Restore", trash)
        expect(self.notice).to_contain_text(f"Restored “{title[:20]}")

    def turn_to(self, tab):
        self.storage.get_by_role("tab", name=tab).click()
        return self.storage.get_by_role("tabpanel")

    def open_plugins(self):
        self.page.get_by_text("Plugins", exact=True).first.click()

    def install(self, typed):
        self.open_plugins()
        self.page.get_by_role("button", name="Add plugin").first.click()
        self.page.get_by_label("Package name or address").fill(str(typed))
        self.press("Install", self.page)
        self.page.get_by_role("button", name="Enable now").click(timeout=4 * PATIENCE)
        expect(self.page.get_by_role("dialog")).to_have_count(0)

    def uninstall(self):
        self.open_plugins()
        self.page.get_by_text("dsh-gc", exact=True).first.click()
        self.press("Uninstall dsh-gc", self.page)
        self.press("Uninstall", self.page.get_by_role("dialog"))


def completes_a_turn(tab, dsh, live, label):
    before = len(dsh.steer("endings", id=live.id(label)))
    tab.open(label)
    tab.say("Go on.")
    return eventually(lambda: dsh.steer("endings", id=live.id(label))[before:]) == ["completed"]
