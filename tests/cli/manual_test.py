"""What describes the tool agrees with it: the examples in its page, its man page, its completions and its JSON."""

import json
import re
import shlex
import unittest
from pathlib import Path

from harness import ROOT, ToolTest, need, run, shell

PAGE = (ROOT / "docs/command-line.md").read_text()


def commands_in_help(path=""):
    """Each command's path, with its options and its own commands as --help lists them."""
    options, _, commands = run(f"{path} --help")[1].partition("Subcommands:")
    commands = re.findall(r"^  (\w+)", commands, re.MULTILINE)
    found = {path: (re.findall(r"^  (?:-h,)?(--[\w-]+)", options, re.MULTILINE), commands)}
    for command in commands:
        found |= commands_in_help(f"{path} {command}".strip())
    return found


COMMANDS = commands_in_help()


class Page(ToolTest):
    def test_its_examples_print_what_it_shows(self):
        examples = [
            example
            for block in re.findall(r"^```console\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
            for example in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
        ]
        self.assertGreater(len(examples), 20)
        for command, shown in examples:
            if command.startswith("cat "):  # which shows a file for the examples that follow
                Path(command[4:]).write_text(shown)
                continue
            pattern = re.escape(shown).replace(re.escape("..."), "(?s:.*)")
            # Bash's own printf writes line by line, and a pause after a header changes what the tool makes of it.
            done = shell("bash", f"set -o pipefail; enable -n printf; {command}")
            self.assertRegex(done.stdout, rf"\A{pattern}\Z", command)
            self.assertEqual(
                done.returncode != 0, bool(re.search(r"^(error|bad)$|^gpucrypt: ", shown, re.MULTILINE)), command
            )

    def test_it_names_each_command_and_option(self):
        self.assertIn("rsa sign", COMMANDS)
        for path, (options, _) in COMMANDS.items():
            self.assertIn(f"`{path}", PAGE)
            for option in options:
                self.assertRegex(PAGE, rf"{option}(?![\w-])")


class Describing(ToolTest):
    def test_the_man_page_has_each_commands_options(self):
        sections = re.findall(
            r"^\.SS gpucrypt (.*?)\n(.*?)(?=^\.S[SH])", self.output("manual"), re.MULTILINE | re.DOTALL
        )
        found = {
            path: re.findall(r"^\\fB(--[\w-]+)", text.replace("\\-", "-"), re.MULTILINE) for path, text in sections
        }
        self.assertEqual(found, {path: options[1:] for path, (options, below) in COMMANDS.items() if not below})

    def test_the_man_page_is_good_roff(self):
        need("groff")
        done = shell("bash", "gpucrypt manual | groff -man -Tutf8 -ww -z")
        self.assertEqual((done.returncode, done.stdout), (0, ""))

    def check_completion(self, program, script):
        """`script` defines `offers LINE`, which prints what the shell would offer, one to a line."""
        need(program)
        Path("a-file").touch()
        expected = {
            "rsa sign --scheme ": ["pkcs1", "pss"],
            "rsa decrypt --key sign --scheme o": ["oaep"],
            "rsa verify --hash sha3-2": ["sha3-224", "sha3-256"],
            "speed --json modexp1": ["modexp1024", "modexp1536"],
            "rsa sign --key a-": ["a-file"],
            "modexp --hex a-": ["a-file"],
            "modexp --threads ": [],
        }
        for path, (options, commands) in COMMANDS.items():
            expected[f"{path} --"] = sorted(options)
            if commands:
                expected[f"{path} "] = sorted(commands)
        asks = "".join(f"\noffers {shlex.quote('gpucrypt ' + line)}; echo END" for line in expected)
        answers = shell(program, script + asks).stdout.split("END\n")[:-1]
        self.assertEqual(dict(zip(expected, (sorted(text.split()) for text in answers), strict=True)), expected)

    def test_bash_completes(self):
        script = """source <(gpucrypt completion bash)
            compopt() { COMPREPLY=($(compgen -f -- "${COMP_WORDS[-1]}")); }
            offers() {
              COMP_WORDS=($1); [[ $1 != *' ' ]] || COMP_WORDS+=(''); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
              _gpucrypt gpucrypt "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"
            }"""
        self.check_completion("bash", script)

    def test_zsh_completes(self):
        # The completion system's own commands work only at a terminal, so these stand in for them.
        script = """compdef() { : }; compset() { false }; _files() { print -l $PREFIX*(N) }
            compadd() { shift; print -rl -- ${(M)@:#$PREFIX*} }
            source <(gpucrypt completion zsh)
            offers() {
              words=(${=1}); [[ $1 != *' ' ]] || words+=(''); CURRENT=$#words; PREFIX=$words[-1]; _gpucrypt
            }"""
        self.check_completion("zsh", script)

    def test_fish_completes(self):
        script = "gpucrypt completion fish | source; function offers; complete -C $argv[1] | cut -f 1; end"
        self.check_completion("fish", script)


class Json(ToolTest):
    def test_info(self):
        info = json.loads(self.output("info --json --backend cpu --threads 3"))
        text = self.output("info --backend cpu --threads 3")
        self.assertEqual((info["format_version"], info["cpu"]["threads"], info["cuda"]["usable"]), (1, 3, False))
        for value in [info["version"], info["cpu"]["path"], info["cuda"]["problem"]]:
            self.assertIn(value or "a value", text)

    def test_speed(self):
        report = json.loads(self.output("speed --json --backend cpu --seconds 0 --batch 010 modexp512 modexp1024"))
        self.assertEqual((report["format_version"], report["right"]), (1, True))
        self.assertEqual(
            [(row["name"], row["batch"]) for row in report["operations"]], [("modexp512", 10), ("modexp1024", 10)]
        )
        for row in report["operations"]:
            self.assertEqual([peer["name"] for peer in row["peers"]], ["GMP", "OpenSSL"])
            self.assertGreater(min(entry["per_second"] for entry in [row, *row["peers"]]), 0)


if __name__ == "__main__":
    unittest.main()
