"""The page that `sassert bench --format html` writes, as a browser shows it."""

import html
import json
import re
import shutil

import pytest
from harness import assert_exit, dom_of

pytestmark = pytest.mark.skipif(shutil.which("chromium") is None, reason="there is no Chromium")

MARKUP = "</script><img src=x onerror=alert(1)><!--@SCRIPT@"
# What a user does and sees. An error anywhere on the page replaces what was seen.
DRIVER = """
const all = selector => [...document.querySelectorAll(selector)];
const texts = selector => all(selector).map(node => node.textContent);
const forms = () => texts(".row button");
const line = form => all(".row")[forms().indexOf(form)];
const cells = form => [...line(form).cells].slice(1).map(cell => cell.textContent);
const press = (form, control) => line(form).querySelector(control).click();
const sort = column => (all("#costs > thead button")[column].click(), forms());
function enter(id, value, property = "value") {
  document.getElementById(id)[property] = value;
  document.getElementById(id).dispatchEvent(new Event("input", {bubbles: true}));
  return forms();
}
const seen = {};
const report = document.body.appendChild(document.createElement("samp"));
addEventListener("error", event => (report.textContent = JSON.stringify({error: event.message})));
"""


def cost(form, latency, throughput, sass=(), **others):
    return {
        "form": form,
        "group": "integer",
        "ptx": f"{form} %d, %a;",
        "arch": "sm_90",
        "lowering": "instruction",
        "sass": sass,
        "routines": [],
        "status": "measured",
        "reason": "",
        "latency": latency,
        "latency_spread": latency and 0.001,
        "bridged": False,
        "loaded_latency": None,
        "loaded_warps": None,
        "interval": None,
        "throughput": throughput,
        "throughput_spread": throughput and 0.002,
        "needs": [],
        "sweep": [],
        "values": [],
        "queue_depth": None,
        "burst": [],
    } | others


def table(shop, gpu, *forms):
    opening = {"schema": 1, "recording": "bench", "version": 1}
    rig = {"gpu": gpu, "arch": "sm_90", "sms": 132, "clock_mhz": 1980, "driver": "580.65", "compiler": "13.0"}
    return shop.write(json.dumps(opening | rig | {"forms": forms}, separators=(",", ":")), ".json")


def browse(shop, arguments, status, steps):
    """Writes a page, runs the JavaScript of `steps` on it, and returns what they put in `seen`."""
    page = shop.path_for(arguments, ".html")
    assert_exit(shop.run("bench", *arguments, "--format", "html", "-o", page), status)
    script = f"<script>{{{DRIVER}{steps}\nreport.textContent ||= JSON.stringify(seen);}}</script>"
    driven = page.with_suffix(".driven.html")
    driven.write_bytes(page.read_bytes() + script.encode())
    report = re.search("<samp>(.+)</samp>", dom_of(shop, driven))
    assert report
    seen = json.loads(html.unescape(report[1]))
    assert "error" not in seen, seen["error"]
    return seen


@pytest.fixture(scope="module")
def one_table(shop):
    popc = cost("popc.b32", 18, 16, ["POPC R4, R4"], group="bit", queue_depth=4, needs=[{"warps": 4, "chains": 2}])
    popc["sweep"] = [{"warps": w, "chains": c, "rate": min(16, 2 * w * c)} for c in (1, 2) for w in (4, 8, 16)]
    popc["burst"] = [max(2 * count, 8 * (count - 4)) for count in range(1, 33)]
    divide = cost("div.s32", 120, 4, ["I2F.RP R0, R2", "@!P0 IADD3 R4, R4, 1, RZ", "IADD3 R5, R4, R2, RZ"])
    divide["values"] = [{"operands": "small", "latency": 96, "throughput": None}]
    absent = cost(MARKUP, None, None, group=MARKUP, status="absent", lowering=None, reason=MARKUP)
    path = table(shop, f"H100 {MARKUP}", popc, absent, cost("add.s32", 4, 64, ["IADD3 R4, R4, R5, RZ"]), divide)
    steps = """
        const markup = forms()[1];
        seen.rigs = texts("#rigs p");
        seen.cells = Object.fromEntries(forms().map(form => [form, cells(form)]));
        seen.searches = ["iadd3", "IADD3  div", "bit", "popc iadd3"].map(words => enter("search", words));
        enter("search", "");
        seen.group = [enter("group", "integer"), texts("#count")];
        enter("group", "");
        seen.sorts = [1, 2].map(() => [sort(3), all("[aria-sort]").map(head => head.ariaSort)]);
        press("popc.b32", "button");
        seen.opened = {facts: texts(".details dd"), lines: all(".details polyline").map(each => each.points.length)};
        seen.labels = texts(".details .key, .details .mark");
        press("popc.b32", "button");
        seen.closed = texts(".details");
        press(markup, "button");
        seen.markup = texts(".details dd");
        for (const form of ["add.s32", "div.s32", markup]) press(form, "input");
        all("#show-picked")[0].click();
        seen.sides = all("dialog[open] tr").map(each => [...each.cells].map(cell => cell.textContent));
        seen.images = all("img").length;
    """
    return browse(shop, ["--from", path], 0, steps)


@pytest.fixture(scope="module")
def two_tables(shop):
    figures = {
        "near": [(4, 100), (4.5, 98.1)],
        "long": [(100, None), (102, None)],
        "slower": [(4, 64), (4.6, 64)],
        "wider": [(4, 64), (4, 128)],
        "lost": [(4, 64), (None, 64)],
    }
    old = table(shop, "A100", *(cost(form, *pair[0]) for form, pair in figures.items()), cost("dropped", 4, 64))
    new = table(shop, "H100", *(cost(form, *pair[1]) for form, pair in figures.items()))
    steps = """
        seen.rigs = texts("#rigs b");
        seen.cells = Object.fromEntries(forms().map(form => [form, cells(form).slice(2, 6)]));
        seen.notes = texts(".row .form small");
        seen.differences = enter("differences", true, "checked");
        sort(4);
        seen.by_change = sort(4);
        press("slower", "button");
        seen.sections = texts(".details h3");
    """
    return browse(shop, ["--from", new, "--compare", old], 2, steps)


def test_figures_and_where_they_come_from(one_table):
    assert "sm_90 · 132 SMs · 1980 MHz · driver 580.65 · compiler 13.0" in one_table["rigs"][0]
    assert one_table["cells"]["popc.b32"] == ["bit", "POPC", "18", "16", "4"]
    assert one_table["cells"]["div.s32"] == ["integer", "I2F.RP 2×IADD3", "120", "4", "–"]


def test_search(one_table):
    assert one_table["searches"] == [["add.s32", "div.s32"], ["div.s32"], ["popc.b32"], []]
    assert one_table["group"] == [["add.s32", "div.s32"], ["2 of 4 forms"]]


def test_missing_figures_sort_last(one_table):
    assert one_table["sorts"] == [
        [["add.s32", "popc.b32", "div.s32", MARKUP], ["ascending"]],
        [["div.s32", "popc.b32", "add.s32", MARKUP], ["descending"]],
    ]


def test_a_row_opens_and_closes(one_table):
    assert {"popc.b32 %d, %a;", "POPC R4, R4", "4 warps × 2 chains"} <= set(one_table["opened"]["facts"])
    assert one_table["opened"]["lines"] == [3, 3, 32]
    assert one_table["labels"] == ["1 chain", "2 chains", "queue of 4"]
    assert one_table["closed"] == []


def test_side_by_side(one_table):
    sides = {title: cells for title, *cells in one_table["sides"]}
    assert sides[""] == ["add.s32", "div.s32", MARKUP]
    assert sides["Latency"] == ["4 cycles spread 0.1%", "120 cycles spread 0.1%", "–"]
    assert sides["SASS"][0] == "IADD3 R4, R4, R5, RZ"
    assert sides["small"] == ["96", "–"]


def test_markup_stays_text(one_table):
    assert one_table["images"] == 0
    assert one_table["rigs"][0].startswith(f"H100 {MARKUP}")
    assert one_table["cells"][MARKUP] == [MARKUP, "absent", "–", "–", "–"]
    assert {MARKUP, f"{MARKUP} %d, %a;"} <= set(one_table["markup"])


def test_two_tables_show_the_change(two_tables):
    assert two_tables["rigs"] == two_tables["sections"] == ["Baseline: A100", "Newer: H100"]
    assert two_tables["cells"]["slower"] == ["4 → 4.6", "+15% worse", "64 → 64", "same"]
    assert two_tables["cells"]["wider"] == ["4 → 4", "same", "64 → 128", "+100% better"]
    assert two_tables["cells"]["lost"][:2] == ["4 → –", "lost"]
    assert two_tables["notes"] == ["baseline only"]


def test_differences_only(two_tables):
    assert two_tables["differences"] == two_tables["by_change"] == ["slower", "wider", "lost"]
