#!/usr/bin/env python3
"""Opens the pages of real runs in Chromium, and uses them as a learner does.

`make test-pages` runs this. The screenshots are left in build/page-tests/.
"""

import functools
import json
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
import itertools

from browser import Browser

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
BOOK = ROOT / "docs/book"
OUT = ROOT / "build/page-tests"
MARKUP = "</script><img src=x onerror=alert(1)><!--<script>&amp;@SCRIPTS@"

browser = None


def setUpModule():
    global browser
    OUT.mkdir(exist_ok=True)
    browser = Browser()
    unittest.addModuleCleanup(browser.close)


def make_page(name, command, *arguments):
    page = OUT / f"{name}.html"
    done = subprocess.run([ROOT / "build/bin/warpschool", command, "--device", "sim",
                           "--html-file", page, *arguments],
                          capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return page


@functools.cache
def program_page(name, file, *arguments):
    return make_page(name, "run", HERE / file, "--seed", "1", "--report", OUT / f"{name}.json", *arguments)


@functools.cache
def lesson_page(name, lesson, old, new, file="solution.cu"):
    solution = next((ROOT / "solutions").glob(f"{lesson:02}-*/{file}")).read_text()
    assert old in solution
    answer = OUT / f"{name}.cu"
    answer.write_text(solution.replace(old, new))
    return make_page(name, "check", str(lesson), "--file", answer, "--seed", "7")


def tiled():
    return program_page("tiled", "transpose.cu", "--flags=-DSYNC", "--counters", "--", "64")


def racing():
    return program_page("racing", "transpose.cu", "--", "64")


def packed_rows():
    return lesson_page("packed-rows", 2, "row_of(records, records_pitch, y) + x",
                       "records + y * width + x")


def book_of(name, listing):
    """Runs the book's drawings.py on the lessons' texts. Returns how it ended, and its folder."""
    folder = OUT / name
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(ROOT / "lessons", folder / "lessons")
    (folder / "list.toml").write_text(listing)
    done = subprocess.run([sys.executable, BOOK / "drawings.py", folder / "list.toml", folder, folder],
                          capture_output=True, text=True, check=False)
    return done, folder


@functools.cache
def real_book():
    done, folder = book_of("book", (BOOK / "drawings.toml").read_text())
    assert done.returncode == 0, done.stderr
    return folder


def drawings_of(lesson):
    return sorted((real_book() / "drawings").glob(f"*-{lesson}.html"),
                  key=lambda page: int(page.name.split("-")[0]))


def cell(memory, number):
    return f'[data-name="{memory}"] [data-cell="{number}"]'


def rows_of(table):
    return browser.each(f"{table} tbody tr", "[...node.cells].map((cell) => cell.textContent)")


def line_of(file, text):
    return next(number for number, line in enumerate((HERE / file).read_text().splitlines(), 1)
                if text in line)


LOAD = line_of("transpose.cu", "= in[")
STORE = line_of("transpose.cu", "out[(")


class PageTest(unittest.TestCase):
    def tearDown(self):
        browser.screenshot(OUT / f"{self._testMethodName.removeprefix('test_')}.png")
        self.assertEqual(browser.complaints, [])
        # Chromium's filter for colour blindness is a data: address.
        self.assertEqual([url for url in browser.requests if not url.startswith("data:")],
                         [browser.value("location.href")])
        self.assertEqual(browser.dialogs, [])
        self.assertFalse(browser.value("document.documentElement.scrollWidth > innerWidth"))
        self.assertNotRegex(browser.text("#run"), "undefined|NaN|null")

    def tab_to(self, key):
        for _ in range(40):
            if browser.value("document.activeElement.dataset.key") == key:
                return
            browser.press("Tab")
        self.fail(f"Tab never reaches {key}")

    def test_finding_stands_under_its_line_and_opens_its_cell(self):
        browser.open(packed_rows())
        self.assertIn("Not passed", browser.text("#verdict"))
        self.assertIn("pitch-padding", browser.text("#finding-0"))
        self.assertIn("reading->min < record->min",
                      browser.value("byId('finding-0').previousElementSibling.textContent"))
        self.assertIn("byte 74 of row 0", browser.text("#finding-0 .picture"))
        self.assertEqual(rows_of("#picked")[0][0], "(0,1)")
        self.assertIn("in the padding", browser.text("#picked"))
        self.assertEqual(browser.text('[data-name="d_records"] .chosen'), "✕")
        self.assertEqual(browser.each('[data-name="d_today"] .bad'), [])

    def test_cells_have_the_colour_of_the_thread_that_wrote_them(self):
        browser.open(tiled())
        colour = "getComputedStyle(node).backgroundColor"
        threads = browser.each("[data-thread]", colour)
        self.assertEqual(len(set(threads)), 128)
        # Thread t writes tile[y][t % 32] for every fourth y from t / 32.
        self.assertEqual(browser.each('[data-name="tile"] [data-cell]', colour), threads * 8)
        self.assertEqual(len(browser.each('[data-name="d_in"] .read')), 1024)
        self.assertEqual(browser.each('[data-name="d_in"] .written'), [])
        self.assertIn("only read", browser.text(".legend"))

    def test_picking_a_thread_a_cell_or_a_line_lists_its_accesses(self):
        browser.open(tiled())
        browser.click('[data-thread="37"]')
        self.assertIn("thread (5,1) of block (0,0)", browser.text("#picked h2"))
        reads = [row[5] for row in rows_of("#picked") if row[4] == "reads d_in"]
        offsets = [4 * (y * 64 + 5) for y in range(1, 32, 4)]
        self.assertEqual(reads, [f"bytes {at} to {at + 3}" for at in offsets])
        self.assertEqual(len(browser.each('[data-name="d_in"] .read:not(.dim)')), 8)

        browser.click(f'[data-line="{STORE}"]')
        self.assertIn("2,048 accesses", browser.text("#picked"))
        self.assertEqual(browser.each('[data-name="d_in"] .read:not(.dim)'), [])

        browser.click(cell("tile", 2 * 32 + 7))
        self.assertEqual([row[:5] for row in rows_of("#picked")],
                         [["(7,2)", "(0,0)", "1", f"line {LOAD}", "writes tile"],
                          ["(2,3)", "(0,0)", "2", f"line {STORE}", "reads tile"]])

    def test_steps_go_from_barrier_to_barrier(self):
        browser.open(tiled())
        barrier = line_of("transpose.cu", "__syncthreads")
        counts = lambda: [len(browser.each(f'[data-name="{name}"] .{kind}')) for name, kind in
                          (("tile", "written"), ("tile", "read"), ("d_out", "written"))]
        browser.press("]")
        self.assertIn(f"from the start to the barrier at line {barrier}", browser.text("#step"))
        self.assertEqual(counts(), [1024, 0, 0])
        browser.click('[data-key="step-on"]')
        self.assertIn("Step 2 of 2", browser.text("#step"))
        self.assertEqual(counts(), [0, 1024, 1024])

    def test_race_shows_both_sides(self):
        browser.open(racing(), scheme="dark")
        self.assertEqual(browser.text('[role=tab][aria-selected="true"]'), "Race")
        sides = " ".join(browser.each(".side h3")[:2])
        writer, reader = re.fullmatch(r"thread (\S+) writes thread (\S+) reads", sides).groups()
        # The writer's x is the tile's column, and the reader's x its row.
        column, row = (int(thread[1:].split(",")[0]) for thread in (writer, reader))
        first = 4 * (32 * row + column)
        self.assertEqual(browser.each(".culprit")[:2],
                         [f"line {LOAD} writes tile, bytes {first} to {first + 3}",
                          f"line {STORE} reads tile, bytes {first} to {first + 3}"])
        browser.click('[data-key="race-0"]')
        self.assertCountEqual([row[0] for row in rows_of("#picked")], [writer, reader])
        # The unset values that the race leads to are no second finding.
        self.assertEqual(len(browser.each(".finding")), 1)

    def test_n_goes_round_the_findings(self):
        browser.open(program_page("two-races", "two_races.cu"))
        self.assertEqual(len(browser.each(".finding")), 2)
        for number, memory in ((0, "values"), (1, "total"), (0, "values")):
            self.assertEqual(browser.each('.finding [aria-expanded="true"]', "node.dataset.key"),
                             [f"finding-{number}"])
            self.assertIn(memory, browser.text(f"#finding-{number}"))
            browser.press("n")

    def test_requests_lie_over_sectors(self):
        browser.open(tiled())
        browser.press("2")
        self.assertRegex(browser.text("#cost"), r"^4 sectors\..* 100%")
        self.assertEqual(len(browser.each(".sector")), 4)
        self.assertEqual(len(browser.each(".wire")), 32)

    def test_requests_lie_over_banks(self):
        for page, cost in ((program_page("padded", "transpose.cu", "--flags=-DSYNC -DPAD=1", "--", "64"),
                            "No bank conflict."), (tiled(), "31 bank conflicts.")):
            browser.open(page)
            browser.press("]", "]", "2")
            self.assertEqual(browser.text("#cost strong"), cost)
        self.assertEqual(len(browser.each("text.extra")), 31)

    def test_costs_agree_with_the_simulators_counters(self):
        for name, page in (("tiled", tiled()), ("wide", program_page("wide", "wide.cu", "--counters"))):
            browser.open(page)
            browser.press("2")
            counters = json.loads((OUT / f"{name}.json").read_text())["kernels"][0]["counters"]
            costs = browser.value("""state.launch.blocks.flatMap(requestsOf).map((request) =>
                [request.kind, costOf(request).unit, costOf(request).amount])""")
            for kind, way in enumerate(("load", "store")):
                for unit, counter in (("sector", f"global_{way}_sectors"),
                                      ("bank conflict", f"shared_{way}_bank_conflicts")):
                    self.assertEqual(sum(cost[2] for cost in costs if cost[:2] == [kind, unit]),
                                     counters[counter], f"{counter} of {name}")

    def test_streams_lie_on_a_timeline(self):
        browser.open(program_page("streams", "streams.cu"))
        self.assertEqual(browser.each(".lane-name"), ["host", "stream 1", "stream 2"])
        self.assertEqual(browser.each(".operation .name"),
                         ["staged → first", "twice", "staged → second", "twice"])
        self.assertEqual(browser.each(".operation", "node.classList.contains('racing')"),
                         [False, False, True, True])
        upload, kernel, next_upload, _ = browser.each(".operation", "node.getBoundingClientRect().x")
        self.assertLess(upload, kernel)
        self.assertEqual(kernel, next_upload, "these two may overlap")
        self.assertEqual(len(browser.each(".order")), 3)
        self.assertIn(f"line {line_of('streams.cu', 'cudaDeviceSynchronize')}", browser.text(".wait"))

    def test_everything_works_by_keyboard(self):
        browser.open(tiled())
        self.tab_to("source-0")
        browser.press("ArrowDown", "Enter")
        self.assertEqual(browser.text("#picked h2"), f"line {STORE}")
        self.tab_to("block")
        browser.press("ArrowDown")
        self.tab_to("threads")
        browser.press("ArrowDown", "ArrowRight", "ArrowRight", "Enter")
        self.assertEqual(browser.text("#picked h2"), "thread (2,1) of block (1,0)")
        browser.press("Tab", "Tab", "ArrowDown", "End", "Enter")
        self.assertEqual(browser.text("#picked h2"), "tile, bytes 252 to 255")
        self.assertIn("thread (31,1) writes it", browser.value(
            "byId(document.activeElement.getAttribute('aria-activedescendant')).ariaLabel"))
        browser.press(".")
        self.assertEqual(browser.text("#request-place"), "2 of 2")
        browser.press("Escape", "ArrowLeft")
        self.assertIn("Pick a thread", browser.text("#picked"))
        browser.press("?")
        self.assertTrue(browser.value("byId('keys').open"))

    def test_text_is_legible_in_light_and_dark(self):
        def brightness(colour):
            channels = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
            linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
            return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

        ink_and_ground = """{
            let under = node;
            while (getComputedStyle(under).backgroundColor === 'rgba(0, 0, 0, 0)') {
              under = under.parentElement;
            }
            return [getComputedStyle(node).color, getComputedStyle(under).backgroundColor].join(';');
        }"""
        for scheme in ("light", "dark"):
            browser.open(packed_rows(), scheme=scheme)
            ground = lambda: brightness(browser.value("getComputedStyle(document.body).backgroundColor"))
            self.assertEqual(ground() < 0.5, scheme == "dark")
            texts = "h1, h3, td, dt, dd, button, .quiet, .badge, .line span, .legend li, .trouble"
            for pair in set(browser.each(texts, ink_and_ground)):
                dark, light = sorted(map(brightness, pair.split(";")))
                self.assertGreaterEqual((light + 0.05) / (dark + 0.05), 4.5, pair)
            browser.press("t", "t")
        browser.press("t")
        self.assertGreater(ground(), 0.5)

    def test_nothing_rests_on_hue(self):
        browser.open(lesson_page("narrow-view", 4, "height, whole.stride, address_of",
                                 "height, width, address_of"))
        browser.emulate_vision("achromatopsia")
        self.addCleanup(browser.emulate_vision, "none")
        marks = browser.each(".map .cell")
        wrong, count = re.search(r"wrong in (\d+) of (\d+)", browser.text("#finding-0")).groups()
        self.assertEqual((marks.count("✕") + marks.count("?"), len(marks)), (int(wrong), int(count)))
        self.assertEqual(set(marks), {"", "✕", "?"})
        greys = browser.value("""range(9).map((thread) => threadColour(thread, 9).fill
            .match(/\\d+/g).reduce((sum, part, i) => sum + part * [0.21, 0.72, 0.07][i], 0))""")
        self.assertTrue(all(a + 8 < b for a, b in itertools.pairwise(greys)), greys)
        browser.press("1")

    def test_large_run_shows_a_stated_sample_with_its_mistake(self):
        page = program_page("large", "large.cu")
        self.assertLess(page.stat().st_size, 2_000_000)
        self.assertGreater(page.stat().st_size, 1_900_000, "the run is large enough to fill it")
        browser.open(page)
        self.assertRegex(browser.text("#sample"), r"13 of the launches, and 1 of this launch's 100 blocks")
        self.assertEqual(rows_of("#picked")[0][:2], ["77", "83"])
        self.assertIn("out of bounds", browser.text("#picked"))
        browser.press("3")
        self.assertIn("the first 300 operations", browser.text("#view"))
        browser.press("1")

    def test_source_and_output_stay_text(self):
        browser.open(lesson_page("markup <b>&", 2, "  size_t today_pitch = 0;",
                                 f'  size_t today_pitch = 0;\n  puts("{MARKUP}");  // {MARKUP}'))
        self.assertIn("Passed", browser.text("#verdict"))
        self.assertEqual(browser.text("#source").count(MARKUP), 2)
        self.assertIn("markup <b>&.cu", browser.text(".file"))
        browser.click("#tab-output")
        self.assertIn(MARKUP, browser.text("#printed"))
        self.assertEqual(browser.each("img, .file b"), [])

    def test_answer_that_never_ran_shows_its_finding(self):
        browser.open(lesson_page("no-semicolon", 2, "size_t today_pitch = 0;", "size_t today_pitch = 0"))
        self.assertIn("Does not compile", browser.text("#verdict"))
        self.assertIn("compile-error", browser.text("#finding-0"))
        self.assertIn("nothing to draw", browser.text("#view"))
        browser.press("]", ".", "1", "n", "Escape")

    def test_tiles_show_stages_swizzles_and_fragments(self):
        browser.open(lesson_page("unswizzled", 47, "(column ^ (row % 8 * 8))", "column"))
        browser.click("#tab-tiles")
        self.assertIn("share 1 group of banks: a conflict", browser.text("#view"))
        self.assertIn("ldmatrix.trans", browser.text("#view"))
        self.assertGreater(len(browser.each("#view .filled")), 2)
        browser.open(lesson_page("wgmma", 50, "wgmma_wait<0>(sums);", "wgmma_wait<0>(sums);"))
        browser.click("#tab-tiles")
        self.assertIn("With the 128-byte swizzle", browser.text("#view"))
        self.assertIn("64 × 256 sums", browser.text("#view"))

    def test_image_lies_beside_the_references(self):
        pictures = lambda: browser.each(".images canvas", "node.toDataURL()")
        browser.open(make_page("image", "check", "66", "--solution", "--seed", "7"))
        self.assertEqual(browser.text('[role=tab][aria-selected="true"]'), "Image")
        self.assertEqual(browser.each("figcaption"), ["Yours", "The reference's"])
        self.assertGreater(browser.value("new Set(pixelsOf(data.images.answers).map(String)).size"), 20)
        self.assertEqual(browser.value("data.images.answers.length"),
                         6 * browser.each("canvas", "node.width * node.height")[0])
        self.assertNotIn("magenta", browser.text("#view"))

        browser.open(lesson_page("wrong-image", 66, "now[i - 1] : 0.0f", "now[i - 1] : now[i]", "plain.cu"),
                     scheme="dark")
        self.assertEqual(browser.text('[role=tab][aria-selected="true"]'), "Image")
        self.assertEqual(len(set(pictures())), 3)
        for stretch in browser.each("canvas", "node.clientWidth / node.clientHeight * node.height / node.width"):
            self.assertAlmostEqual(stretch, 1, delta=0.02)

    def test_narrow_window(self):
        browser.open(racing(), width=420, height=1400)
        for view in "2341":
            browser.press(view)
            self.assertFalse(browser.value("document.documentElement.scrollWidth > innerWidth"), view)


@unittest.skipIf(sys.version_info < (3, 11), "drawings.py needs tomllib")
class DrawingTest(unittest.TestCase):
    ENTRY = '''[[drawing]]
        lesson = "07-grid-stride-loops"
        after = "What you gain"
        view = "memory"
        case = "15 words, 2 blocks of 3"
        memories = ["words"]
        block = 0
        caption = "Look."
    '''

    def test_every_drawing_is_one_view_with_no_source(self):
        lessons = re.findall(r'^lesson = "(.*)"', (BOOK / "drawings.toml").read_text(), re.MULTILINE)
        self.assertEqual(len(list((real_book() / "drawings").iterdir())), len(lessons))
        for lesson in dict.fromkeys(lessons):
            solution = (ROOT / "solutions" / lesson / "solution.cu").read_text()
            statements = [line.strip() for line in solution.splitlines() if len(line.strip()) > 25]
            for page in drawings_of(lesson):
                with self.subTest(page.name):
                    self.assertLess(page.stat().st_size, 150_000)
                    browser.open(page, width=736)
                    data = browser.text("#data")
                    self.assertEqual([line for line in statements if json.dumps(line)[1:-1] in data], [])
                    self.assertNotRegex(data, r'"file"|"line"|\.cu')
                    self.assertEqual(browser.complaints, [])
                    self.assertEqual(browser.requests, [page.as_uri()])
                    self.assertEqual(browser.each("header, #source, #tabs", "node.offsetHeight"), [0, 0, 0])
                    self.assertTrue(browser.each("#view :is(.memory, svg)"))
                    self.assertNotRegex(browser.text("#pickers, #view"), r"undefined|NaN|null|line \d|library")
                    self.assertFalse(any(browser.each("html, .scroller, .cells",
                                                      "node.scrollWidth > node.clientWidth")))

    def test_drawing_of_a_mistake_and_of_the_reference(self):
        for page, cost in zip(drawings_of("25-transpose"), ("31 bank conflicts.", "No bank conflict."),
                              strict=True):
            browser.open(page)
            self.assertEqual(browser.text("#cost strong"), cost)

    def test_drawing_follows_a_thread_through_the_steps(self):
        browser.open(drawings_of("27-tiled-matrix-product")[0], width=736)
        lit = lambda: browser.each('[data-name="a_tile"] [data-cell]:not(.dim)', "Number(node.dataset.cell)")
        self.assertEqual(lit(), list(range(80, 96)))
        browser.click('[data-key="step-back"]')
        self.assertEqual(lit(), [83])
        browser.click(cell("a_tile", 7))
        self.assertEqual(lit(), [7])

    def test_frame_takes_the_drawings_height_and_gives_it_the_books_theme(self):
        drawing = drawings_of("17-block-reduction")[0]
        book = real_book() / "frame.html"
        book.write_text(f'''<body data-theme="light">
            <figure class="drawing"><iframe width="736" src="drawings/{drawing.name}"></iframe></figure>
            <script>{(BOOK / "static/drawings.js").read_text()}</script>''')
        browser.open(drawing, width=736)
        height = browser.value("Math.ceil(document.body.getBoundingClientRect().height)")
        browser.open(book, scheme="dark")
        browser.wait_for(f'iframe[style="height: {height}px;"]')
        browser.wait_for('html[data-theme="light"]', frame="iframe")
        browser.value("document.body.dataset.theme = 'auto'")
        browser.wait_for('html[data-theme="dark"]', frame="iframe")

    def test_figure_ends_its_section(self):
        _, folder = book_of("one-drawing", self.ENTRY)
        self.assertRegex((folder / "lessons/07-grid-stride-loops/README.md").read_text(),
                         r"(?s)## What you gain.*<iframe.*Look\..*</figure>\s*## Your turn")

    def test_stale_entry_stops_the_build(self):
        for old, new, complaint in (("What you gain", "Gains", "no heading 'Gains'"),
                                    ('"memory"', '"race"', "no view 'race'"),
                                    ('"memory"', '"tiles"', "nothing to draw"),
                                    ("15 words", "16 words", "no case '16 words"),
                                    ('"words"', '"bytes"', "no memory 'bytes'"),
                                    ("block = 0", "block = 2", "no block 2"),
                                    ("block = 0", "thread = 3", "no thread 3"),
                                    ("block = 0", 'mistake = "typo"', "no mistake 'typo'"),
                                    ("block = 0", "blocks = 0", "'blocks'")):
            done, _ = book_of("stale", self.ENTRY.replace(old, new))
            self.assertEqual(done.returncode, 1, new)
            self.assertRegex(done.stderr, f"drawing 1, of lesson 07-grid-stride-loops: .*{complaint}")

    def test_lesson_that_the_course_lacks_is_left_out(self):
        done, folder = book_of("lacking", self.ENTRY.replace("07-grid-stride-loops", "07-another"))
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertFalse((folder / "drawings").exists())


if __name__ == "__main__":
    unittest.main()
