// Full TLS 1.3 handshakes (RFC 8446) against a server on 127.0.0.1, each with one HTTP request. scripts/server-speed
// runs it. A client on libssl costs as much as the server and so cannot saturate it. This one keeps one X25519 key and
// reads no certificate, which makes it a load and nothing to trust.
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <iostream>
#include <list>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using std::string;
using std::string_view;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

constexpr std::size_t kKeyShareBytes = 32;
constexpr std::size_t kHashBytes = 32;
constexpr std::size_t kHeaderBytes = 5;
constexpr int kTagBytes = 16;
constexpr char kHandshakeRecord = 22;
constexpr char kDataRecord = 23;
constexpr char kFinishedMessage = 20;
constexpr std::size_t kX25519 = 29;

void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

unsigned char* bytes_of(string& text) { return reinterpret_cast<unsigned char*>(text.data()); }
const unsigned char* bytes_of(string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

string u8(std::size_t number) { return {static_cast<char>(number)}; }
string u16(std::size_t number) { return u8(number >> 8) + u8(number); }
string list8(const string& body) { return u8(body.size()) + body; }
string list16(const string& body) { return u16(body.size()) + body; }
string handshake_message(char type, const string& body) { return type + u8(0) + list16(body); }

// TLS_AES_128_GCM_SHA256 and X25519, with libcrypto's contexts set up once.
class Suite {
 public:
  Suite() {
    string digest = "SHA256";
    const std::array params = {OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
                               OSSL_PARAM_construct_end()};
    require(EVP_MAC_CTX_set_params(mac_.get(), params.data()) == 1 && EVP_PKEY_derive_init(exchange_.get()) == 1 &&
                EVP_CipherInit_ex2(cipher_.get(), EVP_aes_128_gcm(), nullptr, nullptr, 1, nullptr) == 1,
            "libcrypto lacks the cipher suite");
  }

  [[nodiscard]] string key_share() const {
    string share(kKeyShareBytes, 0);
    std::size_t length = share.size();
    EVP_PKEY_get_raw_public_key(own_.get(), bytes_of(share), &length);
    return share;
  }

  string shared_secret(string_view share) {
    string secret(kKeyShareBytes, 0);
    std::size_t length = secret.size();
    require(EVP_PKEY_set1_encoded_public_key(peer_.get(), bytes_of(share), share.size()) == 1 &&
                EVP_PKEY_derive_set_peer_ex(exchange_.get(), peer_.get(), 0) == 1 &&
                EVP_PKEY_derive(exchange_.get(), bytes_of(secret), &length) == 1,
            "the server's key share is bad");
    return secret;
  }

  [[nodiscard]] string hash(string_view text) const {
    string digest(kHashBytes, 0);
    EVP_Digest(text.data(), text.size(), bytes_of(digest), nullptr, sha256_.get(), nullptr);
    return digest;
  }

  string hmac(string_view key, string_view text) {
    string tag(kHashBytes, 0);
    EVP_MAC_init(mac_.get(), bytes_of(key), key.size(), nullptr);
    EVP_MAC_update(mac_.get(), bytes_of(text), text.size());
    EVP_MAC_final(mac_.get(), bytes_of(tag), nullptr, tag.size());
    return tag;
  }

  /// HKDF-Expand-Label, for one block.
  string expand(string_view secret, const string& label, const string& context = {}, std::size_t bytes = kHashBytes) {
    return hmac(secret, u16(bytes) + list8("tls13 " + label) + list8(context) + u8(1)).substr(0, bytes);
  }

  /// The next secret of the key schedule.
  string advance(string_view secret, string_view input) { return hmac(expand(secret, "derived", hash("")), input); }

  /// Encrypts or decrypts a record's body, which ends with the room for its tag.
  void crypt(string_view key, string_view nonce, string& record, bool encrypt) {
    EVP_CIPHER_CTX* cipher = cipher_.get();
    unsigned char* body = bytes_of(record) + kHeaderBytes;
    const int length = static_cast<int>(record.size() - kHeaderBytes) - kTagBytes;
    int done = 0;
    require(length > 0 && EVP_CipherInit_ex2(cipher, nullptr, bytes_of(key), bytes_of(nonce), encrypt, nullptr) == 1 &&
                (encrypt || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, kTagBytes, body + length) == 1) &&
                EVP_CipherUpdate(cipher, nullptr, &done, bytes_of(record), kHeaderBytes) == 1 &&
                EVP_CipherUpdate(cipher, body, &done, body, length) == 1 &&
                EVP_CipherFinal_ex(cipher, body + length, &done) == 1 &&
                (!encrypt || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, kTagBytes, body + length) == 1),
            "a record does not decrypt");
  }

 private:
  Owned<EVP_MD> sha256_{EVP_MD_fetch(nullptr, "SHA256", nullptr), EVP_MD_free};
  Owned<EVP_MAC> hmac_{EVP_MAC_fetch(nullptr, "HMAC", nullptr), EVP_MAC_free};
  Owned<EVP_MAC_CTX> mac_{EVP_MAC_CTX_new(hmac_.get()), EVP_MAC_CTX_free};
  Owned<EVP_CIPHER_CTX> cipher_{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
  Owned<EVP_PKEY> own_{EVP_PKEY_Q_keygen(nullptr, nullptr, "X25519"), EVP_PKEY_free};
  Owned<EVP_PKEY> peer_{EVP_PKEY_Q_keygen(nullptr, nullptr, "X25519"), EVP_PKEY_free};
  Owned<EVP_PKEY_CTX> exchange_{EVP_PKEY_CTX_new(own_.get(), nullptr), EVP_PKEY_CTX_free};
};

// One direction's records under one traffic secret.
struct Traffic {
  Traffic() = default;
  Traffic(Suite& suite, const string& traffic_secret)
      : secret(traffic_secret), key(suite.expand(secret, "key", {}, 16)), iv(suite.expand(secret, "iv", {}, 12)) {}

  void crypt(Suite& suite, string& record, bool encrypt) {
    string nonce = iv;
    nonce.back() = static_cast<char>(nonce.back() ^ records++);
    suite.crypt(key, nonce, record, encrypt);
  }

  string seal(Suite& suite, char type, const string& body) {
    string record = kDataRecord + u16(0x303) + list16(body + type + string(kTagBytes, 0));
    crypt(suite, record, true);
    return record;
  }

  string secret;
  string key;
  string iv;
  char records = 0;
};

string client_hello(const Suite& suite) {
  const string versions = u16(43) + list16(list8(u16(0x304)));
  const string groups = u16(10) + list16(list16(u16(kX25519)));
  const string rsa_schemes = u16(13) + list16(list16(u16(0x804) + u16(0x401)));
  const string key_share = u16(51) + list16(list16(u16(kX25519) + list16(suite.key_share())));
  return handshake_message(1, u16(0x303) + string(32, 'r') + list8("") + list16(u16(0x1301)) + list8(u8(0)) +
                                  list16(versions + groups + rsa_schemes + key_share));
}

// It relies on OpenSSL's habit of sending each handshake message in a record of its own.
class Connection {
 public:
  Connection(Suite& suite, std::uint16_t port) : suite_(suite), transcript_(client_hello(suite)) {
    const int on = 1;
    setsockopt(fd_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    const sockaddr_in server{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    require(connect(fd_, reinterpret_cast<const sockaddr*>(&server), sizeof server) == 0, "cannot connect");
    write(kHandshakeRecord + u16(0x301) + list16(transcript_));
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { close(fd_); }

  [[nodiscard]] int fd() const { return fd_; }
  [[nodiscard]] Seconds age() const { return Clock::now() - opened_; }

  /// Takes what has arrived. False once the server has answered and closed.
  bool read() {
    std::array<char, 8192> buffer{};
    const ssize_t count = recv(fd_, buffer.data(), buffer.size(), 0);
    require(count > 0 || answered_, "the server closed a connection without status 200");
    if (count <= 0) return false;
    unread_.append(buffer.data(), static_cast<std::size_t>(count));
    while (unread_.size() >= kHeaderBytes) {
      const std::size_t length = kHeaderBytes + std::size_t{256} * bytes_of(unread_)[3] + bytes_of(unread_)[4];
      if (unread_.size() < length) break;
      take_record(unread_.substr(0, length));
      unread_.erase(0, length);
    }
    return true;
  }

 private:
  void write(const string& data) const {
    require(send(fd_, data.data(), data.size(), MSG_NOSIGNAL) == std::ssize(data), "cannot send");
  }

  void take_record(string record) {
    if (record[0] == kHandshakeRecord) take_server_hello(record.substr(kHeaderBytes));
    if (record[0] != kDataRecord) return;
    reading_.crypt(suite_, record, false);
    const string body = record.substr(kHeaderBytes, record.size() - kHeaderBytes - kTagBytes - 1);
    answered_ = answered_ || body.starts_with("HTTP/1.1 200");
    if (asked_) return;
    transcript_ += body;
    if (body.starts_with(kFinishedMessage)) finish_and_ask();
  }

  void take_server_hello(const string& hello) {
    const string share_header = u16(51) + u16(4 + kKeyShareBytes) + u16(kX25519) + u16(kKeyShareBytes);
    const std::size_t share = hello.find(share_header);
    require(share != string::npos, "the server did not choose X25519");
    transcript_ += hello;
    secret_ = suite_.advance(suite_.hmac(zeros_, zeros_),
                             suite_.shared_secret(hello.substr(share + share_header.size(), kKeyShareBytes)));
    change_keys("hs");
  }

  void finish_and_ask() {
    const string proof = suite_.hmac(suite_.expand(writing_.secret, "finished"), suite_.hash(transcript_));
    const string finished = writing_.seal(suite_, kHandshakeRecord, handshake_message(kFinishedMessage, proof));
    secret_ = suite_.advance(secret_, zeros_);
    change_keys("ap");
    write(finished +
          writing_.seal(suite_, kDataRecord, "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"));
    asked_ = true;
  }

  void change_keys(const string& stage) {
    const string so_far = suite_.hash(transcript_);
    writing_ = {suite_, suite_.expand(secret_, "c " + stage + " traffic", so_far)};
    reading_ = {suite_, suite_.expand(secret_, "s " + stage + " traffic", so_far)};
  }

  Suite& suite_;
  const string zeros_ = string(kHashBytes, 0);
  Clock::time_point opened_ = Clock::now();
  int fd_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  string transcript_;
  string secret_;
  string unread_;
  Traffic reading_;
  Traffic writing_;
  bool asked_ = false;
  bool answered_ = false;
};

// The seconds that each handshake took with its request.
std::vector<double> offer_load(std::uint16_t port, std::size_t most_open, Seconds duration, double rate) {
  constexpr Seconds kPatience{30};
  Suite suite;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): so that runs are alike
  std::exponential_distribution<double> gap;
  std::list<Connection> open;
  std::vector<double> latencies;
  const Clock::time_point start = Clock::now();
  for (Seconds due{};;) {
    const Seconds now = Clock::now() - start;
    const auto may_open = [&] { return now < duration && open.size() < most_open; };
    for (; may_open() && due <= now; due += Seconds(rate > 0 ? gap(random) / rate : 0)) open.emplace_back(suite, port);
    if (now >= duration && open.empty()) return latencies;
    require(now < duration + kPatience, "the server does not answer");

    std::vector<pollfd> watched;
    watched.reserve(open.size());
    for (const Connection& connection : open)
      watched.push_back({.fd = connection.fd(), .events = POLLIN, .revents = 0});
    const double wait = std::clamp(may_open() ? (due - now).count() : 1, 0.0, 0.1);
    const timespec timeout{.tv_sec = 0, .tv_nsec = static_cast<long>(1e9 * wait)};
    ppoll(watched.data(), watched.size(), &timeout, nullptr);
    for (auto next = open.begin(); const pollfd& one : watched) {
      const auto connection = next++;
      if (one.revents == 0 || connection->read()) continue;
      latencies.push_back(connection->age().count());
      open.erase(connection);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  require(argc == 5, "usage: tls_load PORT CONNECTIONS SECONDS RATE, where a RATE of 0 keeps every connection busy");
  std::vector<double> latencies = offer_load(static_cast<std::uint16_t>(std::stoul(argv[1])), std::stoul(argv[2]),
                                             Seconds(std::stod(argv[3])), std::stod(argv[4]));
  require(!latencies.empty(), "no handshake was made");
  std::ranges::sort(latencies);
  std::cout << latencies.size() << " handshakes, median " << 1e3 * latencies[latencies.size() / 2] << " ms\n";
} catch (const std::exception& error) {
  std::cerr << "tls_load: " << error.what() << '\n';
  return 2;
}
