"""The HTML report, in headless Chromium."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from harness import scratch_project, wait_until

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--window-size=1300,800"]


class Page:
    def __init__(self, driver, path):
        self.driver = driver
        driver.get("about:blank")
        driver.get(path.as_uri())

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)", selector)

    def names(self):
        return self.texts("#rows a > :first-child")

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def wait_for(self, heading):
        wait_until(lambda: self.texts("h1") == [heading])


@pytest.fixture(scope="module")
def report():
    with scratch_project() as project:
        project.add({
            "a</script><b>.cpp": """
                struct script { int n; } s;
                template <class T> struct B { T *item; };
                struct Loose { char a; long b; char c; B<script> tag; } loose;
                struct Huge { char bytes[5000]; union { Loose *loose; long n; }; } huge;
                enum Colour { RED = -1 } colour;
                struct Twice { int n; } one;
                """,
            "b.cpp": "struct Twice { long n; } two;" + "".join(f"struct Z{i} {{ int n; }} z{i};" for i in range(3000)),
            "c.c": "struct Wide {" + "".join(f"int m{i};" for i in range(600)) + "} wide;",
        })
        assert project("report", "-o", "r.html") == {"output": f"{project.folder}/r.html", "types": 3009}
        yield project


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in *FLAGS, *as_root, f"--user-data-dir={tmp_path_factory.mktemp('profile')}":
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture
def page(browser, report):
    yield Page(browser, report.folder / "r.html")
    assert browser.get_log("browser") == []


def test_search_and_open_by_keyboard(page):
    page.find("#theme").send_keys("/")
    page.press("loose")
    assert page.names() == ["Loose"]
    page.press(Keys.ENTER)
    page.wait_for("struct Loose")
    assert page.texts("#detail td:nth-child(3)") == ["a", "(hole)", "b", "c", "(hole)", "tag"]
    assert len(page.texts(".block.hole")) == 2
    page.press(Keys.TAB, Keys.TAB)
    assert page.driver.switch_to.active_element.text == "Reorganized: saves 8 bytes"
    page.press(Keys.ENTER)
    assert page.texts("#detail td:nth-child(3)").count("(hole)") == 1


def test_sort_and_scroll_with_few_elements(page):
    page.find("[data-key=size]").click()
    assert page.names()[0] == "Huge"
    page.find("[data-key=size]").click()
    assert page.names()[0] == "Colour"
    page.find("[data-key=padding]").click()
    assert page.names()[0] == "Loose"
    page.find("[data-key=name]").click()
    page.find("#list").send_keys(Keys.END)
    page.wait_for("union (union in Huge)")
    assert "Z999" in page.names() and len(page.names()) < 100


def test_links_lead_between_types_and_names_stay_text(page):
    page.find("#detail td a").click()
    page.wait_for("struct Loose")
    assert page.texts(".links a") == ["B<script>", "Huge"]
    page.find(".links a").click()
    page.wait_for("struct B<script>")
    assert page.texts("#detail p")[0].startswith("a</script><b>.cpp:2")
    assert len(page.texts("script")) == 4
    page.driver.back()
    page.wait_for("struct Loose")


def test_a_long_type_is_drawn_in_full_on_request(page):
    page.find("#search").send_keys("wide", Keys.ENTER)
    page.wait_for("struct Wide")
    assert len(page.texts(".block")) == 500
    page.find("#detail button").click()
    assert len(page.texts(".block")) == 600


def test_conflicts_and_themes(page):
    page.find("#conflicts-link").click()
    page.wait_for("Conflicts")
    assert page.texts(".conflict b") == ["error: ", "Twice"]
    before = page.find("body").value_of_css_property("background-color")
    page.find("#theme").click()
    assert page.find("body").value_of_css_property("background-color") != before


def test_an_empty_index_and_an_unwritable_file(browser, project):
    project.index.mkdir()
    project("report", "-o", "r.html")
    assert Page(browser, project.folder / "r.html").texts("#count") == ["0 of 0 types"]
    assert "missing/r.html" in project("report", "-o", "missing/r.html", status=2)["error"]["message"]


@pytest.fixture(scope="module")
def second_report():
    with scratch_project() as project:
        project.write("app.cpp", """
            #include <vector>
            namespace one { struct Node { int n; }; } namespace two { struct Node { long n; }; }
            struct NodeList { std::vector<one::Node> all; two::Node first; }; struct nodelist { int n; };
            struct Empty {}; struct Ops { int (*run)(); int idle; };
            struct Tall { char a; long b; char c; """ + "".join(f"long m{n};" for n in range(80)) + """ NodeList *last; };
            static int work() { return 0; }
            int main() { NodeList l; nodelist n; Empty e; Tall t; Ops o; o.run = work; return o.run(); }""")
        project.text("cc", "g++", "app.cpp", "-o", "shop")
        project("report", "-o", "r.html")
        yield project.folder / "r.html"


@pytest.fixture
def shop(browser, second_report):
    yield Page(browser, second_report)
    assert browser.get_log("browser") == []


def open_type(page, name):
    page.find("#search").clear()
    page.find("#search").send_keys(name, Keys.ENTER)
    page.wait_for(f"struct {name}")


def test_back_returns_to_the_same_place_and_view(shop):
    open_type(shop, "Tall")
    shop.find(".toggle[aria-pressed=false]").click()
    shop.find(".links a").click()
    shop.wait_for("struct NodeList")
    shop.driver.back()
    shop.wait_for("struct Tall")
    assert shop.find("#detail").get_property("scrollTop") > 1000
    assert shop.texts(".toggle[aria-pressed=true]") == ["Reorganized: saves 8 bytes"]


def test_reorganized_shows_its_own_figures(shop):
    open_type(shop, "Tall")
    assert shop.texts(".figures b")[:3] == ["672", "8", "14"]
    shop.find(".toggle[aria-pressed=false]").click()
    assert shop.texts(".figures b")[:3] == ["664", "8", "6"]


def test_a_narrow_window_cuts_no_text(shop):
    shop.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                {"width": 400, "height": 800, "deviceScaleFactor": 1, "mobile": False})
    try:
        open_type(shop, "NodeList")
        assert shop.driver.execute_script(
            "return [...document.querySelectorAll('html, main, #columns, td, th')]"
            ".filter(e => e.scrollWidth > e.clientWidth)") == []
    finally:
        shop.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_enter_opens_the_exact_name(shop):
    for name in "nodelist", "NodeList", "nodelist":
        open_type(shop, name)


def test_steps_by_keyboard_keep_the_entry_before_them(shop):
    shop.find("#rows a").click()
    shop.wait_for("struct Empty")
    shop.press(Keys.ARROW_DOWN)
    wait_until(lambda: shop.texts("h1")[0].lower() == "struct nodelist")
    shop.press(Keys.ARROW_DOWN, Keys.ARROW_DOWN)
    shop.driver.back()
    shop.wait_for("struct Empty")
    assert shop.texts(".figures b")[2] == "0"


def test_a_class_is_found_without_its_namespace(shop):
    shop.find("#search").send_keys("Node")
    rows = shop.driver.find_elements(By.CSS_SELECTOR, "#rows a > :first-child")[:2]
    assert [(row.text, row.get_attribute("data-context")) for row in rows] == [("Node", "one"), ("Node", "two")]


def test_an_unknown_id_gets_a_message(shop):
    shop.driver.get(shop.driver.current_url + "#0123456789abcdef")
    shop.wait_for("No such type")


def test_the_theme_outlasts_a_reload(shop):
    shop.find("#theme").click()
    chosen = shop.find("html").get_attribute("class")
    shop.driver.refresh()
    assert shop.find("html").get_attribute("class") == chosen


def test_members_show_their_use_and_the_heading_is_the_program(shop):
    assert shop.texts("#title") == ["shop"] and not any("std::" in name for name in shop.texts("#detail td a"))
    open_type(shop, "Ops")
    assert shop.texts("#detail tr:nth-child(2) td")[3:] == ["int (*)(void)1 targetwork", "1", "1"]
    assert shop.texts("#detail td .warn") == ["untouched"] and len(shop.texts(".legend span")) == 5
