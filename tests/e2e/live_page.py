"""What a user does on the live view's page."""

import re
from pathlib import Path

from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select


def sees(page, selector, pattern):
    page.until(lambda: any(re.search(pattern, text) for text in page.texts(selector)),
               f"no {selector} has {pattern}")


def step(page, length="1 s"):
    """Steps the paused run by the keyboard, and waits until the page shows that."""
    Select(page.one("#stride")).select_by_visible_text(length)
    goal = float(page.texts("#clock")[0].split()[0]) + float(length.split()[0])
    page.one("#step").send_keys("s")
    sees(page, "#clock", f"^{goal:.3f} s")


def inject(page, kind, target):
    Select(page.one("#fault [name=kind]")).select_by_visible_text(kind)
    page.one("#fault [name=target]").clear()
    page.one("#fault [name=target]").send_keys(target, Keys.ENTER)


def download(page):
    page.one("#save").click()
    page.until(lambda: Path("live.yaml").exists() and Path("live.yaml").stat().st_size > 0)
    return Path("live.yaml")
