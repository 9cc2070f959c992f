#include "cli/commands/rsa_files.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>
#include <stdexcept>
#include <variant>

#include "cli/io/digests.hpp"
#include "cli/io/input.hpp"
#include "cli/io/new_files.hpp"

namespace gpucrypt::cli {
namespace {

struct SignedFile {
  std::string path;
  std::string signature_path;
  Bytes digest{};
  Bytes signature{};
  std::string problem{};
  bool bad = false;

  // What goes wrong in `step` is this file's problem alone.
  void attempt(const std::function<void()>& step) {
    try {
      if (problem.empty()) step();
    } catch (const std::runtime_error& error) {
      problem = error.what();
    } catch (const std::invalid_argument& error) {
      problem = error.what();
    }
  }
};

std::vector<SignedFile> listed(const SignedFiles& files) {
  if (files.signature && files.paths.size() != 1) throw std::invalid_argument("--signature is for a single file");
  std::vector<SignedFile> all;
  for (const std::string& path : files.paths) {
    if (is_standard_input(path) && !files.signature) {
      throw std::invalid_argument("standard input has no name for its signature; give one with --signature");
    }
    all.push_back({path, files.signature.value_or(path + ".sig")});
  }
  return all;
}

// Not even --force lets a signature take the place of what the run reads.
void require_no_loss(const SignedFile& file, const SignedFiles& files) {
  std::error_code missing;
  if (std::filesystem::equivalent(file.path, file.signature_path, missing)) {
    throw std::invalid_argument("the signature of " + file.path + " would replace that file");
  }
  for (const std::string& key_file : files.key_files) {
    if (std::filesystem::equivalent(key_file, file.signature_path, missing)) {
      throw std::invalid_argument("the signature of " + file.path + " would replace " + key_file);
    }
  }
}

// `--force --files *` also names the old signatures. One that is about to change would get a signature that is bad.
void refuse_replaced_files(std::vector<SignedFile>& all) {
  std::error_code missing;
  std::set<std::filesystem::path> replaced;
  for (const SignedFile& file : all) {
    if (file.problem.empty()) replaced.insert(std::filesystem::canonical(file.signature_path, missing));
  }
  for (SignedFile& file : all) {
    const std::filesystem::path path = std::filesystem::canonical(file.path, missing);
    if (file.problem.empty() && !path.empty() && replaced.contains(path)) {
      file.problem = file.path + " is not signed, since this run replaces it with a new signature";
    }
  }
}

Batch batch_of(const std::vector<SignedFile>& all, Bytes SignedFile::* member) {
  return all | std::views::transform(member);
}

ExitStatus report(const std::vector<SignedFile>& all, bool with_verdicts = true) {
  std::string verdicts;
  for (const SignedFile& file : all) {
    if (!file.problem.empty()) write_error(file.problem + "\n");
    verdicts += file.path + (file.bad ? ": bad\n" : file.problem.empty() ? ": ok\n" : ": error\n");
  }
  if (with_verdicts) write_output(verdicts);
  const bool all_ok =
      std::ranges::all_of(all, [](const SignedFile& file) { return file.problem.empty() && !file.bad; });
  return all_ok ? ExitStatus::ok : ExitStatus::item_failed;
}

// Stops one byte after `length`, which is enough to tell that the file is too long.
Bytes read_signature(const std::string& path, std::size_t length) {
  InputFile file(path);
  std::string bytes(length + 1, 0);
  std::size_t filled = 0;
  for (std::size_t count = 1; count != 0 && filled < bytes.size(); filled += count) {
    count = file.read(std::span(bytes).subspan(filled));
  }
  return {bytes.data(), bytes.data() + filled};
}

}  // namespace

rsa::Hash hash_of(const rsa::SignatureScheme& scheme) {
  return std::visit([](const auto& padding) { return padding.hash; }, scheme);
}

ExitStatus sign_files(const Engine& engine, const rsa::PrivateKey& key, const rsa::SignatureScheme& scheme,
                      const rsa::Options& options, const SignedFiles& files) {
  std::vector<SignedFile> all = listed(files);
  const bool to_output = files.signature == "-";
  Results signatures;
  rsa::sign_digests(engine, key, scheme, {}, signatures, options);  // a fault of the call shows before the hashing
  for (SignedFile& file : all) {
    file.attempt([&] {
      if (!to_output) {
        require_no_loss(file, files);
        require_replaceable(file.signature_path, files.force);
      }
      file.digest = digest_of_file(file.path, hash_of(scheme));
    });
  }
  if (!to_output) refuse_replaced_files(all);
  rsa::sign_digests(engine, key, scheme, batch_of(all, &SignedFile::digest), signatures, options);
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].attempt([&] {
      const ByteView signature = signatures.at(i);
      if (to_output) {
        write_output(std::string(signature.begin(), signature.end()));
      } else {
        write_new_file(all[i].signature_path, signature, files.force);
      }
    });
  }
  return report(all, !to_output);
}

ExitStatus verify_files(const Engine& engine, const rsa::PublicKey& key, const rsa::SignatureScheme& scheme,
                        const SignedFiles& files) {
  std::vector<SignedFile> all = listed(files);
  if (is_standard_input(all.front().path) && is_standard_input(all.front().signature_path)) {
    throw std::invalid_argument("the file and its signature cannot both come from standard input");
  }
  Results verdicts;
  rsa::verify_digests(engine, key, scheme, {}, {}, verdicts);
  for (SignedFile& file : all) {
    file.attempt([&] {
      file.signature = read_signature(file.signature_path, key.bytes());
      file.digest = digest_of_file(file.path, hash_of(scheme));
    });
  }
  rsa::verify_digests(engine, key, scheme, batch_of(all, &SignedFile::digest), batch_of(all, &SignedFile::signature),
                      verdicts);
  for (std::size_t i = 0; i < all.size(); ++i) {
    SignedFile& file = all[i];
    if (!file.problem.empty() || verdicts.ok(i)) continue;
    file.bad = verdicts.status(i) == Status::bad_signature;
    if (!file.bad) {
      file.problem = file.path + ": " + verdicts.message(i);
    } else if (file.signature.size() != key.bytes()) {
      file.problem = file.signature_path + " does not have the " + std::to_string(key.bytes()) +
                     " raw bytes of a signature by this key";
    }
  }
  return report(all);
}

}  // namespace gpucrypt::cli
