"""svg.py texts | tips | dots | mean NAME | envelope NAME | apart NAME <SVG

Tells what a picture of gpuplot's shows.

A line's stretches are printed as "FROM TO LEAST MOST": shares of the time, and values read off the
labelled grid of its panel.
"""
import re
import sys
from xml.etree import ElementTree

elements = list(ElementTree.parse(sys.stdin.buffer).iter())
for element in elements:
    element.tag = element.tag.split("}")[1]


def stretches(kind, name):
    grid = []
    for element, following in zip(elements, elements[1:]):
        rule = re.fullmatch(r"M(\d+) (\d+)\.5h(\d+)", element.get("d", ""))
        if element.tag == "use":
            grid = []
        elif rule:
            left, y, width = map(int, rule.groups())
            grid.append((y, float(following.text)))
        elif element.get("class") == kind and following.text == name:
            (y0, v0), (y1, v1) = grid[0], grid[-1]
            for stretch in element.get("d").split("M")[1:]:
                points = re.findall(r"([\d.]+),([\d.]+)", stretch.split("m")[0])
                shares = [(float(x) - left) / width for x, _ in points]
                values = [v0 + (float(y) - y0) * (v1 - v0) / (y1 - y0) for _, y in points]
                yield (f"{min(shares):.2f} {max(shares):.2f} "
                       f"{round(min(values))} {round(max(values))}")


if sys.argv[1] in ("mean", "envelope", "apart"):
    lines = stretches(*sys.argv[1:])
elif sys.argv[1] == "dots":
    lines = (e.get("cx") for e in elements if e.tag == "circle")
else:
    lines = (e.text for e in elements if e.tag == {"texts": "text", "tips": "title"}[sys.argv[1]])
for line in lines:
    print(line)
