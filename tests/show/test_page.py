"""The page of `kgmem show --html`, in headless Chromium."""

from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

import kgmem
from kgmem.show import write_html
from kgmem.show.excerpt import take_excerpt
from kgmem.show.neighbourhood import NEAR_TERMS, drawable, pairs_of
from kgmem.show.page import content

LINKS = """selector => cy.edges(selector).map(edge =>
    [edge.source().data('label'), edge.data('label'), edge.target().data('label')].join(' '))"""
NAMES = "cy.nodes().map(node => node.scratch('term').text)"


@pytest.fixture
def view(tab, tmp_path):
    """Opens a memory's page. The test fails if the page logs an error or asks for anything else."""
    complaints = []
    tab.on("pageerror", complaints.append)
    tab.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    tab.on("request", lambda request: request.url.endswith("/page.html") or complaints.append(request.url))

    def open_page(memory, **options):
        write_html(memory, tmp_path / "page.html", **options)
        tab.goto((tmp_path / "page.html").as_uri())
        return tab

    yield open_page
    assert not complaints


def links(page, selector):
    return sorted(page.evaluate(LINKS, selector))


def click_on(page, element, count=1):
    spot = page.evaluate(f"(e => e.isNode() ? e.renderedPosition() : e.renderedMidpoint())({element})")
    page.locator("#graph").click(position=spot, click_count=count)


def node(name):
    return f"cy.nodes().filter(node => node.data('label') === '{name}')"


def search(page, text):
    page.get_by_role("combobox").fill(text)
    page.keyboard.press("Enter")


def test_links_are_coloured_by_kind_and_as_thick_as_they_are_strong(view, open_memory, fill):
    page = view(fill(open_memory()))
    assert links(page, ".short_term") == ["mug at desk"]
    assert len(links(page, ".episodic")) == 5
    assert len(set(page.evaluate("cy.edges().map(edge => edge.style('line-color'))"))) == 3
    widths = dict(
        zip(
            page.evaluate(LINKS, ".semantic"),
            page.evaluate("cy.edges('.semantic').map(e => e.width())"),
            strict=True,
        )
    )
    assert widths["Ann owns mug"] > widths["mug at sink"] > widths["mug at desk"]

    page.get_by_role("button", name="Episodic").click()
    assert links(page, ".episodic") == []


def test_a_click_on_a_link_shows_every_qualifier(view, robot):
    page = view(robot)
    click_on(page, "cy.edges('.short_term')")
    expect(page.locator(".short_term dl > *")).to_have_text(["current_time", "3", "source", "camera 2"])
    expect(page.locator(".episodic dl > *")).to_have_text(["timestamp", "3", "source", "camera 2"])

    click_on(page, node("Ann"))
    expect(page.locator("h2")).to_have_text("Ann")
    page.get_by_role("button", name="Ann owns mug").click()
    expect(page.locator("dl > *")).to_have_text(["strength", "5", "pinned", "true"])


def test_search_finds_names_and_relations(view, robot):
    page = view(robot)
    search(page, "KIT")
    assert set(links(page, ".labelled")) == {"Ann at kitchen", "Bob at kitchen"}
    search(page, "owns")
    assert links(page, ".labelled") == ["Ann owns mug"]
    page.get_by_role("combobox").fill("zebra")
    expect(page.get_by_role("listbox")).to_have_text("Nothing has that name")


def test_the_slider_shows_each_episode_and_the_picture_holds_still(view, robot):
    robot.forget("Bob")
    page = view(robot)
    mug = page.evaluate(node("mug") + ".position()")
    page.get_by_role("slider").fill("1")
    assert links(page, ".episode") == ["Ann at garden", "mug at sink"]
    expect(page.locator("section.episode .row")).to_have_text(["Ann at gardennew", "mug at sink"])
    expect(page.locator("#moment")).to_contain_text("step 2")

    search(page, "Bob")  # forgotten, so the page goes to the last episode that has him
    assert links(page, ".episode") == ["Ann at kitchen", "Bob at kitchen", "mug at sink"]
    assert page.evaluate(node("mug") + ".position()") == mug

    page.get_by_role("button", name="Play").click()
    expect(page.locator("#moment")).to_contain_text("Now")
    assert links(page, ".episode") == []


def test_without_a_timeline_the_slider_goes_through_sightings(view, fill):
    page = view(fill(kgmem.open(timeline=False)))
    page.get_by_role("slider").fill("1")
    assert links(page, ".episode") == ["Ann at garden", "mug at sink"]


def test_a_large_episode_with_no_memories_is_drawn_in_part(view):
    memory = kgmem.open()
    cells = [kgmem.Blank(f"cell {index}") for index in range(400)]
    memory.timeline.record([("state", "cell", cell) for cell in cells] + [(c, "full", True) for c in cells])
    page = view(memory)
    assert len(page.evaluate(NAMES)) == NEAR_TERMS
    expect(page.locator("#notice")).to_contain_text("of 800 facts of this time")


def test_an_empty_memory_says_so(view):
    page = view(kgmem.open())
    expect(page.locator("#notice")).to_have_text("This memory is empty.")
    expect(page.get_by_role("slider")).to_be_hidden()


def test_terms_that_look_alike_stay_apart(view):
    memory = kgmem.open()
    tails = [1, 1.0, True, "1", kgmem.Literal("1"), kgmem.Blank("1"), "_:1", 2**63 - 1, "x"]
    for tail in tails:
        memory.remember(("x", "is", tail))
    names = ["1", "1.0", "true", "1", '"1"', "_:1", "_:1", "9223372036854775807", "x"]
    assert sorted(view(memory).evaluate(NAMES)) == sorted(names)


def test_users_text_stays_text(view, awkward_names):
    memory = kgmem.open(agent="".join(awkward_names[:3]))
    for name in awkward_names:
        memory.observe([(name, name, "hub")], qualifiers={name: name})
    page = view(memory)
    assert page.title() == f"{memory.agent} · kgmem"
    assert sorted(page.evaluate(NAMES)) == sorted([*awkward_names, "hub"])
    for name in awkward_names:
        search(page, name[:4])
        page.locator(".semantic .row").click()
        assert page.evaluate("[...document.querySelectorAll('.semantic dd')].at(-1).textContent") == name
    assert page.evaluate("[window.hacked, document.images.length, document.scripts.length]") == [None, 0, 2]


def test_what_does_not_fit_in_the_page_is_counted(view, monkeypatch):
    monkeypatch.setattr(content, "MEMORIES", 10)
    monkeypatch.setattr(content, "TIMES", 4)
    memory = kgmem.open()
    for index in range(25):
        memory.observe([(f"thing {index}", "in", "box")])
    page = view(memory, around="thing 0")
    assert "thing 0" in page.evaluate(NAMES)
    expect(page.locator("#notice")).to_contain_text("Left out of this page: 15 episodic memories.")
    expect(page.locator("#notice")).to_contain_text("the latest 4 of 25 times")


def test_a_year_of_world_events_stays_usable(view, shared):
    memory = kgmem.open()
    for name in ("history.tsv", "test.tsv"):
        memory.load(shared / "data" / "icews14" / name)
    total = len(memory.short_term) + len(memory.episodic) + len(memory.semantic)
    page = view(memory)
    expect(page.locator("#notice")).to_contain_text(f"of {total:,} memories, around ")

    everything = take_excerpt(memory, total).memories.values()
    figure, _ = drawable(pairs_of(m for found in everything for m in found), None)
    assert set(page.evaluate(NAMES)) == {end for pair in figure for end in pair.ends}

    search(page, "angela merkel")
    expect(page.locator("#notice")).to_contain_text("around Angela_Merkel")
    assert len(page.evaluate(NAMES)) == NEAR_TERMS
    click_on(page, node("Barack_Obama"), count=2)
    expect(page.locator("#notice")).to_contain_text("around Barack_Obama")

    page.get_by_role("slider").fill("100")
    day = date(2014, 1, 1) + timedelta(days=100)
    expect(page.locator("#moment")).to_contain_text(day.isoformat())
    seen = memory.recall_all("Barack_Obama", since=day, at=day)
    assert {m.tail for m in seen} <= set(page.evaluate(NAMES))
    assert seen
