"""Takes the manual's screenshots from the demo: python docs/pictures/take.py"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

HERE = Path(__file__).parent


def take(page: Page, link: str) -> None:
    def open_as(role: str, ready: str) -> None:
        page.goto(link)
        page.click(f"button[value={role}]")
        page.wait_for_selector(ready)

    def shoot(name: str) -> None:
        page.mouse.move(0, 0)
        page.wait_for_load_state("networkidle")
        page.wait_for_timeout(1000)  # for the save that follows a change
        page.screenshot(path=HERE / f"{name}.png")

    open_as("annotator", "mark.suggestion")
    page.keyboard.press("Tab")
    for key in ["a"] * 5:
        page.keyboard.press(key)
    shoot("annotate")
    open_as("adjudicator", ".choice")
    page.goto(f"{page.url}?kind=boundary")
    shoot("adjudicate")
    open_as("admin", "svg.chart")
    shoot("overview")


def main() -> None:
    command = [sys.executable, "-m", "annotation", "demo", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            link = next(found[0] for line in demo.stdout if (found := re.search(r"http\S+", line)))
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                take(browser.new_page(viewport={"width": 1280, "height": 640}), link)
        finally:
            demo.terminate()


if __name__ == "__main__":
    main()
