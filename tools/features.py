"""Joins the simulation's features to its kernels: features.py SOURCE_FOLDER OUTPUT_FOLDER NAME...

It writes feature_list.h, for C and GLSL; feature_hooks.glsl, which defines each hook of hooks.glsl; and NAME.comp, each
feature's own pass. docs/architecture.md describes a feature's file.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

NOTICE = "/* Written by tools/features.py. */\n"


@dataclass
class Feature:
    name: str
    text: str

    def hooks(self) -> list[str]:
        return re.findall(rf"^void {self.name}_on_(\w+)\(", self.text, re.M)

    def has_struct(self, suffix: str) -> bool:
        return f"SHARED_STRUCT({self.name}_{suffix})" in self.text

    def has_pass(self) -> bool:
        return "defined(FEATURE_PASS)" in self.text


def parts(features: list[Feature], part: str) -> str:
    includes = "".join(f'#include "sim/features/{feature.name}.glsl"\n' for feature in features)
    return f"#define {part}\n{includes}#undef {part}\n"


def feature_list(features: list[Feature], hooks: dict[str, str]) -> str:
    rows = " ".join(f"X({index}, {f.name}, {int(f.has_pass())})" for index, f in enumerate(features))
    lines = [f"#define SIM_FEATURES(X) {rows}"]
    for suffix in ("parameters", "state"):
        rows = " ".join(f"X({f.name})" for f in features if f.has_struct(suffix))
        lines.append(f"#define SIM_FEATURES_WITH_{suffix.upper()}(X) {rows}")
    for hook in hooks:
        users = " || ".join(f"uses_{f.name}" for f in features if hook in f.hooks())
        lines.append(f"#define HOOKED_{hook} ({users or 'false'})")
    body = '#include "sim/types.h"\n' + parts(features, "FEATURE_DATA") + "\n".join(lines)
    return f"#ifndef SIM_FEATURE_LIST_H\n#define SIM_FEATURE_LIST_H\n{body}\n#endif\n"


def feature_hooks(features: list[Feature], hooks: dict[str, str]) -> str:
    text = '#include "sim/hooks.glsl"\n' + parts(features, "FEATURE_HOOKS")
    for hook, parameters in hooks.items():
        arguments = ", ".join(re.findall(r"(\w+)(?:,|$)", parameters))
        users = [feature.name for feature in features if hook in feature.hooks()]
        calls = "".join(f"    if (uses_{name}) {name}_on_{hook}({arguments});\n" for name in users)
        text += f"void hook_{hook}({parameters}) {{\n{calls}}}\n"
    return text


def feature_pass(feature: Feature) -> str:
    start = "#version 450\n#extension GL_GOOGLE_include_directive : require\n"
    start += '#include "sim/core/bindings.glsl"\n'
    if not feature.has_pass():
        return start + "void main() {}\n"
    return start + '#include "sim/feature_hooks.glsl"\n' + parts([feature], "FEATURE_PASS")


def main() -> None:
    source, output = Path(sys.argv[1]), Path(sys.argv[2])
    features = [Feature(name, (source / f"features/{name}.glsl").read_text("utf-8")) for name in sys.argv[3:]]
    hooks = dict(re.findall(r"^void hook_(\w+)\((.*?)\);", (source / "hooks.glsl").read_text("utf-8"), re.M))
    for feature in features:
        for hook in set(feature.hooks()) - set(hooks):
            sys.exit(f"{feature.name}.glsl: {feature.name}_on_{hook} joins no hook; they are {', '.join(hooks)}")
        for path in (source / "features").glob("*.glsl"):
            if path.stem != feature.name and Feature(feature.name, path.read_text("utf-8")).hooks():
                sys.exit(f"{path.name}: a hook there would never be called; define it in {feature.name}.glsl")
    files = {"feature_list.h": feature_list(features, hooks), "feature_hooks.glsl": feature_hooks(features, hooks)}
    files |= {f"{feature.name}.comp": feature_pass(feature) for feature in features}
    for name, text in files.items():
        (output / name).write_text(NOTICE + text, encoding="utf-8")


if __name__ == "__main__":
    main()
