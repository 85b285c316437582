"""Prints a made-up repository for `git fast-import`: history.py FILES LINES COMMITS

The first commit adds FILES files of LINES lines, a hundred to a directory. Each later one changes a line in three of them.
"""

import random
import sys

files, lines, commits = map(int, sys.argv[1:])
out = sys.stdout
random.seed(1)


def line():
    return (
        f"value_{random.getrandbits(32):08x} = call({random.getrandbits(64):#018x})\n"
    )


changes = [range(files)] + [
    random.sample(range(files), min(3, files)) for _ in range(commits - 1)
]
versions = [[] for _ in range(files)]
for commit, changed in enumerate(changes):
    for file in changed:
        versions[file].append(commit)

# A file's versions come one after another, so that fast-import stores each as a delta.
marks = {}
for file in range(files):
    text = [line() for _ in range(lines)]
    for commit in versions[file]:
        text[random.randrange(lines)] = line()
        marks[file, commit] = len(marks) + 1
        data = "".join(text)
        out.write(f"blob\nmark :{len(marks)}\ndata {len(data)}\n{data}\n")

for commit, changed in enumerate(changes):
    message = f"Change {commit}"
    out.write(
        f"commit refs/heads/main\ncommitter B <b@example.com> {1_500_000_000 + commit * 60} +0000\n"
    )
    out.write(f"data {len(message)}\n{message}\n")
    for file in changed:
        out.write(f"M 100644 :{marks[file, commit]} d{file // 100}/f{file % 100}\n")
