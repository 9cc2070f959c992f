// `gpucrypt manual` and `gpucrypt completion`. Both are written from the commands' own definitions.
#include <string>
#include <vector>

#include "cli/commands/command.hpp"

namespace gpucrypt::cli {
namespace {

struct OptionEntry {
  std::string name;  // with its dashes, unless it is positional
  std::string help;
  bool required;
  bool repeats;
  std::string value;  // its type name; empty for a flag
  std::string words;  // those that it takes, between spaces

  [[nodiscard]] bool positional() const { return !name.starts_with('-'); }
  [[nodiscard]] bool takes_file() const { return name == "FILE" || value == "FILE" || value == "KEY"; }
};

struct CommandEntry {
  std::string path;  // such as "gpucrypt rsa sign"
  std::string help;
  std::vector<OptionEntry> options{};
  std::vector<const CLI::App*> commands{};
};

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

void list_commands(const CLI::App& app, const std::string& path, std::vector<CommandEntry>& all) {
  CommandEntry command{.path = path, .help = app.get_description(), .commands = app.get_subcommands({})};
  for (const CLI::Option* option : app.get_options()) {
    const std::string type = option->get_items_expected_max() == 0 ? "" : option->get_type_name();
    const std::size_t brace = type.find('{');
    const std::string words = brace == std::string::npos ? "" : type.substr(brace + 1, type.find('}') - brace - 1);
    command.options.push_back({option->get_name(), option->get_description(), option->get_required(),
                               option->get_items_expected_max() > 1, type, replaced(words, ",", " ")});
  }
  all.push_back(command);
  for (const CLI::App* child : command.commands) list_commands(*child, path + " " + child->get_name(), all);
}

std::vector<CommandEntry> all_commands(const CLI::App& tool) {
  std::vector<CommandEntry> all;
  list_commands(tool, tool.get_name(), all);
  return all;
}

std::string roff(const std::string& text) { return replaced(replaced(text, "\\", "\\e"), "-", "\\-"); }

std::string roff_usage(const OptionEntry& option) {
  const std::string dots = option.repeats ? "..." : "";
  if (option.positional()) return "\\fI" + option.name + "\\fR" + dots;
  std::string name = "\\fB" + roff(option.name) + "\\fR";
  if (option.value.empty()) return name;
  if (!option.words.empty()) return name + " " + replaced(roff(option.words), " ", "|\\:");
  return name + " \\fI" + option.value + "\\fR" + dots;
}

std::string man_page(const CLI::App& tool) {
  std::string page = std::string(".TH GPUCRYPT 1 \"\" \"gpucrypt ") + version() + "\"" + R"(
.nh
.ad l
.SH NAME
gpucrypt \- public-key arithmetic in batches, on GPUs and on the CPU
.SH SYNOPSIS
\fBgpucrypt\fR \fICOMMAND\fR [\fIOPTION\fR...] [\fIFILE\fR]
.br
\fBgpucrypt\fR [\fICOMMAND\fR] \fB\-\-help\fR
.br
\fBgpucrypt \-\-version\fR
.SH DESCRIPTION
Most commands read one item from each line of \fIFILE\fR or of standard input, and print one line for it, in order.
A bad item prints \fBerror\fR, its cause goes to standard error, and the rest go on.
.PP
Numbers are decimal, or hex after 0x.
Byte strings are hex unless \fB\-\-encoding\fR says otherwise, and \fB\-\fR is the empty one.
Spaces, tabs, commas and semicolons separate fields, and # starts a comment.
A file whose header names the columns is read as CSV (RFC 4180), with the header's separator.
.SH COMMANDS
)";
  for (const CommandEntry& command : all_commands(tool)) {
    if (!command.commands.empty()) continue;
    page += ".SS " + command.path + "\n" + roff(command.help) + ".\n";
    for (const OptionEntry& option : command.options) {
      if (option.name == "--help") continue;
      page +=
          ".TP\n" + roff_usage(option) + (option.required ? " (required)" : "") + "\n\\&" + roff(option.help) + ".\n";
    }
  }
  return page + R"(.SH EXIT STATUS
.TP
0
All went well.
.TP
1
An item failed, or a signature was bad.
.TP
2
The run stopped: a wrong option, key or header, a failed back end, or too little memory or disk.
.SH EXAMPLES
.EX
echo 4 13 497 | gpucrypt modexp
gpucrypt rsa keygen \-\-bits 2048 \-\-out key
gpucrypt rsa sign \-\-key key \-\-scheme pss \-\-files report.txt
gpucrypt rsa verify \-\-key key.pub \-\-scheme pss \-\-files report.txt
.EE
.SH SEE ALSO
.BR openssl\-dgst (1),
.BR sha256sum (1),
and command\-line.md among the package's documents.
)";
}

// The commands that have commands of their own, as patterns of a `case`.
std::string group_patterns(const std::vector<CommandEntry>& all) {
  std::string patterns;
  for (const CommandEntry& command : all) {
    if (!command.commands.empty()) patterns += (patterns.empty() ? "'" : " | '") + command.path + "'";
  }
  return patterns;
}

// For bash and zsh. From `command`, the word `before` the cursor and the `current` one, it sets `offers` and `files`.
std::string offers_by_case(const std::vector<CommandEntry>& all) {
  std::string text = "  case $command:$before:$current in\n";
  const auto add = [&](const std::string& pattern, const std::string& words, bool files) {
    text += "    " + pattern + ") offers='" + words + "' files=" + (files ? "1" : "") + " ;;\n";
  };
  for (const CommandEntry& command : all) {
    std::string names;
    std::string words;
    bool files = false;
    for (const CLI::App* child : command.commands) words += child->get_name() + " ";
    for (const OptionEntry& option : command.options) {
      if (option.positional()) {
        words += option.words;
        files |= option.takes_file();
        continue;
      }
      names += option.name + " ";
      if (!option.value.empty()) add("'" + command.path + ":" + option.name + "':*", option.words, option.takes_file());
    }
    add("'" + command.path + "':*:-*", names, false);
    add("'" + command.path + "':*", words, files);
  }
  return text + "  esac\n";
}

std::string bash_completion(const std::vector<CommandEntry>& all) {
  return R"script(_gpucrypt() {
  local command=gpucrypt current=$2 before=$3 offers= files= word
  # Bash makes three words of --option=value.
  [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current != = ]] || current=
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case $command in )script" +
         group_patterns(all) + R"script() command+=" $word" ;; esac
  done
)script" +
         offers_by_case(all) + R"script(  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$current")
  [[ -z $files ]] || compopt -o default
}
complete -F _gpucrypt gpucrypt
)script";
}

std::string zsh_completion(const std::vector<CommandEntry>& all) {
  return R"script(#compdef gpucrypt
_gpucrypt() {
  local command=gpucrypt before=${words[CURRENT - 1]} offers= files= word
  compset -P '--*=' && before=${IPREFIX%=}
  local current=$PREFIX
  for word in "${(@)words[2,CURRENT - 1]}"; do
    case $command in )script" +
         group_patterns(all) + R"script() command+=" $word" ;; esac
  done
)script" +
         offers_by_case(all) + R"script(  if [[ -n $files ]]; then _files; else compadd -- ${=offers}; fi
}
if [[ ${funcstack[1]} == _gpucrypt ]]; then _gpucrypt "$@"; else compdef _gpucrypt gpucrypt; fi
)script";
}

std::string fish_completion(const std::vector<CommandEntry>& all) {
  const auto quoted = [](const std::string& text) {
    return "'" + replaced(replaced(text, "\\", "\\\\"), "'", "\\'") + "'";
  };
  std::string text = R"script(function __gpucrypt_in
    set -l path gpucrypt
    for word in (commandline -opc)[2..]
        contains -- $path )script" +
                     replaced(group_patterns(all), " | ", " ") + R"script(; and set path "$path $word"
    end
    test "$path" = "$argv"
end
complete -c gpucrypt -f
)script";
  for (const CommandEntry& command : all) {
    const std::string start = "complete -c gpucrypt -n '__gpucrypt_in " + command.path + "'";
    for (const CLI::App* child : command.commands) {
      text += start + " -a " + child->get_name() + " -d " + quoted(child->get_description()) + "\n";
    }
    for (const OptionEntry& option : command.options) {
      text += start;
      if (!option.positional())
        text += " -l " + option.name.substr(2) + (option.value.empty() ? "" : " -r") + " -d " + quoted(option.help);
      text += option.takes_file() ? " -F" : option.value.empty() ? "" : " -f";
      text += option.words.empty() ? "\n" : " -a '" + option.words + "'\n";
    }
  }
  return text;
}

void define_completion(CLI::App& command) {
  static std::string shell;
  command.add_option("SHELL", shell, "bash, fish or zsh")->required()->check(CLI::IsMember({"bash", "fish", "zsh"}));
  set_action(command, [&command] {
    const auto script = shell == "bash" ? bash_completion : shell == "zsh" ? zsh_completion : fish_completion;
    write_output(script(all_commands(*command.get_parent())));
    return ExitStatus::ok;
  });
}

void define_manual(CLI::App& command) {
  set_action(command, [&command] {
    write_output(man_page(*command.get_parent()));
    return ExitStatus::ok;
  });
}

const Command kCompletionCommand("completion", "Print a script with which a shell completes these commands",
                                 define_completion);
const Command kManualCommand("manual", "Print the man page", define_manual);

}  // namespace
}  // namespace gpucrypt::cli
