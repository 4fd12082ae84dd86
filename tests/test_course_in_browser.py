"""The course as a learner meets it: through `clipbpe lab`, and as a static site."""

import re

import pytest
from browser import jupyterlab
from build_site import build
from lessons import LESSONS
from playwright.sync_api import expect
from screens import COMMAND

FIRST = LESSONS[0]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    home = tmp_path_factory.mktemp("lab")
    with jupyterlab(home, [*COMMAND, "lab", "--folder", str(home / "notebooks")]) as lab:
        yield lab


def test_the_first_lesson_reads_well_before_it_is_run(lab):
    notebook = lab.open(FIRST.name, run=False).locator(".jp-Notebook")
    expect(notebook).to_contain_text("acker</w>")
    assert not re.search("model not found|Loading widget|assert ", notebook.inner_text())


def test_the_first_lessons_text_box_and_slider_work(lab):
    page = lab.open(FIRST.name)
    stepper = page.locator(".jp-CodeCell", has_text='Stepper("firecracker")')
    stepper.locator("textarea").fill("lowest")
    expect(stepper).to_contain_text("step 0 of 5")
    stepper.get_by_role("slider").press("End")
    expect(stepper).to_contain_text("the word is one symbol")


def test_the_site_steps_with_no_request(tmp_path, lab):
    build(tmp_path, [FIRST])
    page, requests = lab.browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "index.html").as_uri())
    page.get_by_text("What does CLIP read?").click()
    stepper = page.frame_locator("iframe[title=Stepper]")
    stepper.get_by_role("slider").press("ArrowRight")
    expect(stepper.locator("body")).to_contain_text("step 1 of 8")
    expect(page.get_by_text("2. Cleaning")).to_have_attribute("href", "02_cleaning.html")
    assert [url for url in requests if not url.startswith(tmp_path.as_uri())] == []
