#!/usr/bin/env python3
"""Load reports in headless Chromium, at phone and desktop width, and fail on anything that cannot be read.

Usage: .ci/check_report.py REPORT.html...    CHROMIUM names the browser, if `chromium` is not on the PATH.
"""

import html
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

WIDTHS = (360, 1280)
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --dump-dom"
)

# A report runs no script, so a page around it does the measuring.
MEASURE = """
const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;

function* faultsOfPlot(plot) {
    const frame = plot.getBoundingClientRect();
    const scale = frame.width / plot.viewBox.baseVal.width;
    const texts = [...plot.querySelectorAll("text")].map(text => [text, text.getBoundingClientRect()]);
    if (/="[^"]*(NaN|\\binf\\b)/.test(plot.innerHTML)) yield "a coordinate is not a number";
    for (const [index, [text, box]] of texts.entries()) {
        const name = JSON.stringify(text.textContent);
        const outside = Math.max(frame.left - box.left, box.right - frame.right,
                                 frame.top - box.top, box.bottom - frame.bottom);
        if (outside > 1) yield `${name} is clipped`;
        if (parseFloat(text.getAttribute("font-size")) * scale < 8) yield `${name} is too small`;
        for (const [other, otherBox] of texts.slice(0, index)) {
            if (overlap(box, otherBox)) yield `${name} overlaps ${JSON.stringify(other.textContent)}`;
        }
    }
}

function* faultsOfPage(page) {
    const root = page.documentElement, plots = page.querySelectorAll("figure svg");
    if (plots.length === 0) yield "there is no plot";
    if (root.scrollWidth > root.clientWidth) yield "the page scrolls sideways";
    if (page.querySelector("script, link, img, iframe, b")) yield "text has become markup";
    for (const plot of plots) {
        for (const fault of faultsOfPlot(plot)) yield `${plot.getAttribute("aria-label")}: ${fault}`;
    }
}

onload = () => {
    const faults = [...document.querySelectorAll("iframe")].flatMap(
        frame => [...faultsOfPage(frame.contentDocument)].map(fault => `${frame.width} px: ${fault}`));
    document.documentElement.textContent = JSON.stringify(faults);
};
"""


def faults(report: Path) -> list[str]:
    source = html.escape(report.read_text(encoding="utf-8"))
    frames = "".join(f'<iframe width="{width}" height="800" srcdoc="{source}"></iframe>' for width in WIDTHS)
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        page.write_text(f'<meta charset="utf-8"><script>{MEASURE}</script>{frames}', encoding="utf-8")
        command = [
            os.environ.get("CHROMIUM", "chromium"),
            *FLAGS.split(),
            f"--user-data-dir={folder}/profile",
        ]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")  # Chromium does not start as root without it.
        result = subprocess.run([*command, page.as_uri()], capture_output=True, check=True, timeout=300)
    return json.loads(
        html.unescape(result.stdout.decode().strip().removeprefix("<html>").removesuffix("</html>"))
    )


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    found = [f"{report}: {fault}" for report in sys.argv[1:] for fault in faults(Path(report))]
    if found:
        sys.exit("\n".join(found))
    print(f"{len(sys.argv) - 1} checked: nothing is clipped, overlapping or too small")


if __name__ == "__main__":
    main()
