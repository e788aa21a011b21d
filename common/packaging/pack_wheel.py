"""pack_wheel.py BUNDLE VERSION ARCH OUTPUT_FOLDER: run by `make wheel`, on the bundle's folder."""
import base64
import hashlib
import pathlib
import sys
import zipfile
from typing import Dict, Tuple

# By their names in the wheel: the contents of the files, and whether they are programs.
Files = Dict[str, Tuple[bytes, bool]]

COMMANDS_MODULE = "_gpurec_commands"
# Python's start would make each label late, so this tool is a command without Python in front.
DIRECT_COMMAND = "gpumark"
METADATA = """\
Metadata-Version: 2.1
Name: gpurec
Version: {version}
Summary: Record what the GPU did, and find the kernels and functions that moved
License: MIT, with libraries under the licences in the folder licenses
Requires-Python: >=3.8
Description-Content-Type: text/markdown

{readme}"""
WHEEL = """\
Wheel-Version: 1.0
Generator: gpurec
Root-Is-Purelib: false
Tag: {tag}
"""


def files_under(folder: pathlib.Path, prefix: str) -> Files:
    """A wheel holds no links, so a link to a file becomes a copy. Links to folders are left out."""
    return {str(prefix / path.relative_to(folder)):
            (path.read_bytes(), bool(path.stat().st_mode & 0o100))
            for path in sorted(folder.rglob("*"))
            if path.is_file() and "__pycache__" not in path.parts}


def gather(bundle: pathlib.Path, version: str, tag: str) -> Files:
    info, data = f"gpurec-{version}.dist-info", f"gpurec-{version}.data"
    files = files_under(bundle / "python", "")
    for folder in "bin", "lib", "include", "share/gpurec":
        files.update(files_under(bundle / folder, f"gpurec/{folder}"))
    files.update(files_under(bundle / "share/man", f"{data}/data/share/man"))
    files[f"{data}/scripts/{DIRECT_COMMAND}"] = files[f"gpurec/bin/{DIRECT_COMMAND}"]

    commands = sorted(tool.name for tool in (bundle / "bin").iterdir())
    texts = {
        f"{COMMANDS_MODULE}.py": pathlib.Path(__file__).with_name("wheel_commands.py").read_text(),
        f"{info}/entry_points.txt": "[console_scripts]\n" + "".join(
            f"{name} = {COMMANDS_MODULE}:main\n" for name in commands if name != DIRECT_COMMAND),
        f"{info}/METADATA": METADATA.format(
            version=version, readme=(bundle / "README.md").read_text("utf-8")),
        f"{info}/WHEEL": WHEEL.format(tag=tag),
        f"{info}/LICENSE": (bundle / "LICENSE").read_text(),
    }
    files.update((name, (text.encode(), False)) for name, text in texts.items())
    files.update(files_under(bundle / "share/licenses", f"{info}/licenses"))
    files[f"{info}/RECORD"] = (record_of(files, f"{info}/RECORD").encode(), False)
    return files


def record_of(files: Files, own_name: str) -> str:
    lines = []
    for name, (contents, _) in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).decode().rstrip("=")
        lines.append(f"{name},sha256={digest},{len(contents)}\n")
    return "".join(lines) + f"{own_name},,\n"


def main(bundle: str, version: str, arch: str, output_folder: str) -> None:
    tag = f"py3-none-manylinux_2_28_{arch}"
    path = f"{output_folder}/gpurec-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, (contents, is_program) in gather(pathlib.Path(bundle), version, tag).items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if is_program else 0o100644) << 16
            wheel.writestr(entry, contents, zipfile.ZIP_DEFLATED)
    print(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
