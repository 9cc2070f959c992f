// An HTTP service that signs JSON Web Tokens through the request queue. docs/servers.md shows it in use.
// It signs whatever it is sent, so it must stand behind something that decides who may ask.
#include <httplib.h>
#include <openssl/evp.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <gpucrypt/gpucrypt.hpp>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>

#include "metrics.hpp"
#include "signer.hpp"

namespace jwt {
namespace {

namespace rsa = gpucrypt::rsa;

// Each connection's thread waits for its own signature, and the queue makes batches of them.
Signer queue_signer(gpucrypt::Queue& queue, const rsa::PrivateKey& key) {
  return [&queue, key](Algorithm algorithm, std::string_view text) -> std::optional<gpucrypt::SecretBytes> {
    const auto scheme = algorithm == Algorithm::ps256 ? rsa::SignatureScheme(rsa::Pss{}) : rsa::Pkcs1Signature{};
    std::optional<gpucrypt::Future> signature = queue.try_submit(rsa::sign_request(key, scheme, text));
    if (!signature) return std::nullopt;
    return std::move(*signature).get().bytes();
  };
}

std::string base64url(gpucrypt::ByteView bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), bytes.data(), static_cast<int>(bytes.size()));
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

void answer(httplib::Response& response, int status, const std::string& text) {
  response.status = status;
  response.set_content(text, status == 200 ? "application/jwt" : "text/plain");
}

// The parser would pass over a byte order mark and stop at a zero, and the claims are signed as they came.
bool is_json_object(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string::npos && text[first] == '{' && text.find('\0') == std::string::npos &&
         nlohmann::json::accept(text);
}

void make_token(const Signer& sign, const std::string& key_id, const httplib::Request& request,
                httplib::Response& response) {
  const std::string name = request.matches[1];
  if (name != "RS256" && name != "PS256") return answer(response, 404, "the algorithms are RS256 and PS256\n");
  if (!is_json_object(request.body)) return answer(response, 400, "the body must be a JSON object of claims\n");

  const std::string header = R"({"alg":")" + name + R"(","kid":")" + key_id + R"(","typ":"JWT"})";
  const std::string text = base64url(header) + '.' + base64url(request.body);
  try {
    const auto signature = sign(name == "PS256" ? Algorithm::ps256 : Algorithm::rs256, text);
    if (!signature) return answer(response, 503, "too busy\n");
    answer(response, 200, text + '.' + base64url(*signature));
  } catch (const std::exception& error) {
    answer(response, 500, std::string(error.what()) + '\n');
  }
}

struct Settings {
  std::string key_file;
  std::string address = "127.0.0.1";
  std::uint16_t port = 8080;
  unsigned connections = 128;
  bool openssl = false;
};

void serve(const Settings& settings) {
  const auto key = rsa::PrivateKey::load(settings.key_file);
  if (key.public_key().bits() < 2048) throw std::runtime_error("a JWT needs a key of 2048 bits or more (RFC 7518)");
  const gpucrypt::Engine engine({.log = [](std::string_view line) { std::cerr << line << '\n'; }});
  gpucrypt::Queue queue(engine, {.max_wait = std::chrono::milliseconds(2), .linger = true});
  const Signer sign = settings.openssl ? openssl_signer(settings.key_file) : queue_signer(queue, key);

  httplib::Server server;
  server.new_task_queue = [&] { return new httplib::ThreadPool(settings.connections); };
  server.set_payload_max_length(64 << 10).set_keep_alive_max_count(1 << 20).set_tcp_nodelay(true);
  // The library's default lets a second server take the same port, and share its requests.
  server.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server.Post("/token/(.*)", [&, key_id = key.public_key().thumbprint()](const auto& request, auto& response) {
    make_token(sign, key_id, request, response);
  });
  server.Get("/key", [pem = key.public_key().pem()](const auto& /*request*/, auto& response) {
    response.set_content(pem, "application/x-pem-file");
  });
  const std::string key_set = R"({"keys":[)" + key.public_key().jwk() + "]}";
  server.Get(R"(/\.well-known/jwks\.json)", [&](const auto& /*request*/, auto& response) {
    response.set_content(key_set, "application/jwk-set+json");
  });
  server.Get("/metrics", [&](const auto& /*request*/, auto& response) {
    response.set_content(prometheus_text(queue.counters(), engine.counters()), "text/plain; version=0.0.4");
  });

  const int port = settings.port == 0                                     ? server.bind_to_any_port(settings.address)
                   : server.bind_to_port(settings.address, settings.port) ? settings.port
                                                                          : -1;
  if (port < 0) throw std::runtime_error("cannot listen on " + settings.address + ':' + std::to_string(settings.port));
  std::cout << "http://" << settings.address << ':' << port << '\n' << std::flush;
  server.listen_after_bind();
}

}  // namespace
}  // namespace jwt

int main(int argc, char** argv) try {
  jwt::Settings settings;
  CLI::App app(
      "Signs JSON Web Tokens. POST the claims to /token/RS256 or /token/PS256.\n"
      "GET /.well-known/jwks.json or /key to verify them, and /metrics for Prometheus.");
  app.option_defaults()->always_capture_default();
  app.add_option("--key", settings.key_file, "An RSA private key")->required();
  app.add_option("--address", settings.address, "Where to listen");
  app.add_option("--port", settings.port, "0 takes any that is free");
  app.add_option("--connections", settings.connections, "How many are served at once")->check(CLI::Range(1, 10000));
  app.add_flag("--openssl", settings.openssl, "Sign with OpenSSL, to compare");
  CLI11_PARSE(app, argc, argv);
  jwt::serve(settings);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
