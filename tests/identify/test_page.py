import re

import pytest
from playwright.sync_api import expect

from tests.identify.helpers import assert_agree, serving

HOSTILE = "<img src=x onerror=alert(1)>.jpg"


@pytest.fixture
def page(browser, server):
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(server)
    yield page
    page.close()
    assert errors == []
    assert all(url.startswith((server, "data:")) for url in requests)


def upload(page, content, name="a.jpg"):
    page.set_input_files("#files", {"name": name, "mimeType": "image/jpeg", "buffer": content})


def best(page):
    species, *_, percent = (page.inner_text(f"tbody td:nth-child({column})") for column in (1, 4))
    return species, float(percent.rstrip("%")) / 100


@pytest.mark.parametrize("width", [320, 390, 1280])
def test_the_answer_and_its_reasons_fit_the_screen_with_names_as_text(page, width, tiny_photos):
    page.set_viewport_size({"width": width, "height": 800})
    upload(page, (tiny_photos / "<b>gold/00.jpg").read_bytes(), HOSTILE)
    expect(page.locator(".pair figcaption").first).to_have_text(HOSTILE)
    expect(page.locator("tbody")).to_contain_text("<b>gold")
    expect(page.locator(".similar b").first).to_have_text("<b>gold")
    page.wait_for_function("() => [...document.images].every(image => image.complete)")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [96] * 6
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_page_agrees_with_the_report(page, test_photos, expected):
    answers = []
    for photo in test_photos:
        page.set_input_files("#files", photo)
        answers.append(best(page))
        page.click("#clear")
    assert_agree(answers, expected, tolerance=6e-4)  # It shows tenths of a percent.


def test_dropped_photos_and_a_hardness_join_the_specimen(page, identifier, test_photos):
    page.set_input_files("#camera", test_photos[0])
    drop = """bytes => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], "dropped.jpg"));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }"""
    page.evaluate(drop, list(test_photos[-1].read_bytes()))
    page.fill("#hardness", "2,5")
    page.press("#hardness", "Enter")
    expect(page.locator(".verdict")).to_contain_text("hardness of 2.5")
    expect(page.locator(".verdict > :first-child")).to_have_text("From 2 photos of one specimen")
    expect(page.locator(".heat")).to_have_count(2)
    answer = identifier.identify(test_photos[0], test_photos[-1], hardness=2.5)
    assert best(page) == (answer.species, pytest.approx(answer.probability, abs=6e-4))


def test_a_refusal_is_shown_as_text(page):
    upload(page, b"text", HOSTILE)
    expect(page.locator("#status")).to_contain_text(f"{HOSTILE}: not a photo")
    assert page.locator("img").count() == 0


def test_unreadable_files_leave_the_specimen(page, quartz):
    upload(page, b"text", "first.jpg")
    expect(page.locator("#status")).to_contain_text("Left out first.jpg")
    files = {"good.jpg": quartz.read_bytes(), "second.jpg": b"text", "third.jpg": b"text"}
    page.set_input_files("#files", [{"name": k, "mimeType": "image/jpeg", "buffer": v} for k, v in files.items()])
    expect(page.locator("#status")).to_contain_text(re.compile("Left out second.jpg.*Left out third.jpg"))
    expect(page.locator("#chosen")).to_have_text("good.jpg")
    assert best(page)[0] == "quartz"
    assert "photos of one specimen" not in page.inner_text(".verdict")


def test_leaving_the_hardness_field_renews_the_answer(page, quartz):
    page.set_input_files("#files", quartz)
    page.fill("#hardness", "7")
    page.press("#hardness", "Tab")
    expect(page.locator(".verdict")).to_contain_text("hardness of 7")


def test_only_a_model_of_the_sample_is_served_with_a_caveat(page, browser, sample_model, tmp_path):
    assert "synthetic" not in page.inner_text("main")
    with serving(sample_model, tmp_path) as (address, stderr), browser.new_page() as other:
        other.goto(address)
        assert "synthetic sample" in other.inner_text(".caveat")
        assert other.goto(f"{address}/api/health").json()["synthetic"]
        assert "synthetic sample" in stderr.readline()
