"""The demo's home: a few months of work, and two conversations deleted by hand."""

from pathlib import Path

from dsh_gc.sample.builder import HomeBuilder, Upload, write

_KB = 1000


def build_demo_home(path: Path) -> None:
    home = HomeBuilder(path)

    def picture(name: str, kilobytes: int) -> Upload:
        image = home.image(name, padding=kilobytes * _KB)
        home.variant(image, kilobytes * _KB // 4)
        return image

    logo = picture("logo.png", 120)
    login = home.session("Fix the login page", picture("login.png", 840), logo, days_ago=2)
    login.subagent("Review the stylesheet", picture("styles.png", 310), days_ago=2)
    login.spill(b"GET /login 200\n" * 9000)
    retry = login.fork("Try a two-step login", picture("two-step.png", 450))

    table = home.file("季度报告.csv", b"month,orders\n" + b"10,1284\n" * 60_000)
    report = home.session("整理季度报告", table, cwd="/work/reports", days_ago=20)
    report.say(f"Compare it with {picture('chart.png', 260).path}")

    mockups = [picture(f"mockup-{number}.png", 700) for number in range(3)]
    redesign = home.session("Redesign the checkout", *mockups, logo, days_ago=140)
    redesign.subagent("Compare the mockups", *mockups, days_ago=140)

    for title in ("Debug the payment form", "Draft the newsletter"):
        pictures = [picture(f"{title} {number}.png", 300 + 150 * number) for number in range(3)]
        deleted = home.session(
            title, *pictures, logo, home.file(f"{title}.log", title.encode() * 9000)
        )
        deleted.spill(b"ok\n" * 40_000)
        deleted.delete(by_hand=True)
    home.staging(200 * _KB)

    home.register([login, retry, report, redesign], archived=[redesign])
    config = b"# This sample was made a moment ago, so everything in it is young.\ngrace = '0'\n"
    write(path / "plugin-data" / "dsh-gc" / "config.toml", config)
