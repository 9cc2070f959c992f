"""Handshakes on loopback between curl and real servers. The counters show whose the private operations were."""

import os
import signal
import socket
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from support import CONFIG, FLAGS, MODULES, OPENSSL, PATIENCE, InFolder, environment, program, read_counters, wait_until

CIPHERS = "ECDHE-RSA-AES128-GCM-SHA256:AES128-GCM-SHA256"

HAPROXY = """\
global
    ssl-provider-path {modules}
    ssl-provider gpucrypt
    ssl-provider default
    ssl-propquery ?provider=gpucrypt
    ssl-mode-async
    maxconn 100
    nbthread 2
    {extra}
defaults
    mode http
    timeout client 1h
frontend site
    bind 127.0.0.1:{port} ssl crt both ciphers {ciphers}
    http-request return status 200
"""

NGINX = """\
daemon off;
worker_processes 2;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate cert;
        ssl_certificate_key key;
        ssl_protocols TLSv1.2 TLSv1.3;
        ssl_ciphers {ciphers};
        return 200;
    }}
}}
"""


class Servers(InFolder):
    bits = 2048

    def setUp(self):
        self.curl = program("curl")
        # While this is bound, the kernel gives the port to no one else. The servers set the same option, so may listen.
        holder = socket.socket()
        self.addCleanup(holder.close)
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        self.port = holder.getsockname()[1]
        # Under root, workers run as another user.
        self.folder.chmod(0o711)
        self.counters_folder = Path(tempfile.mkdtemp(dir=self.folder))
        self.counters_folder.chmod(0o733)
        self.counters_file = self.counters_folder / "%p.txt"

    def start(self, command, **variables):
        with open("log", "w") as log:
            self.server = subprocess.Popen(
                command,
                env=environment(GPUCRYPT_BACKEND="cpu", **variables),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.addCleanup(self.kill_what_is_left)
        wait_until(lambda: self.server.poll() is not None or self.listens())
        self.assertIsNone(self.server.poll(), Path("log").read_text())

    def listens(self):
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self.port)) == 0

    def kill_what_is_left(self):
        if self.server.poll() is None:
            os.killpg(self.server.pid, signal.SIGKILL)
            self.server.wait()

    def assert_ends_cleanly(self, signal_number):
        self.server.send_signal(signal_number)
        self.assertEqual(self.server.wait(timeout=PATIENCE), 0, Path("log").read_text())
        self.assertNotRegex(Path("log").read_text(), "(?i)alert|signal [0-9]")

    def fetch(self, options, times=1):
        command = [self.curl, "-q", "-sS", "--noproxy", "*", "-m", str(PATIENCE), "--cacert", "cert", "--no-sessionid"]
        command += ["--resolve", f"localhost:{self.port}:127.0.0.1", "-H", "Connection: close", "-w", "%{http_code} "]
        command += options.split() + ["-o", os.devnull, f"https://localhost:{self.port}/"] * times
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.stdout, "200 " * times, done.stderr + Path("log").read_text())

    def counters(self):
        return sum(map(read_counters, self.counters_folder.glob("*.txt")), Counter())

    def assert_counters(self, **expected):
        def found():
            counters = self.counters()
            return {name: counters[name] for name in expected}

        wait_until(lambda: found() == expected)
        self.assertEqual(found(), expected)

    def assert_handshakes_are_ours(self, crowd):
        self.fetch("--tlsv1.3")
        self.fetch("--tlsv1.2 --tls-max 1.2 --ciphers ECDHE-RSA-AES128-GCM-SHA256")
        self.fetch("--tlsv1.2 --tls-max 1.2 --ciphers AES128-GCM-SHA256")  # RSA key exchange
        self.fetch("--parallel --parallel-immediate", times=crowd)
        self.assert_counters(
            signatures=2 + crowd, decryptions=1, cpu_items=3 + crowd, forwarded_signatures=0, forwarded_decryptions=0
        )

    def test_s_server(self):
        arguments = f"s_server {FLAGS} -async -accept 127.0.0.1:{self.port} -cert cert -key key -www -cipher {CIPHERS}"
        self.start([program(OPENSSL), *arguments.split()], GPUCRYPT_COUNTERS_FILE=self.counters_file)
        self.assert_handshakes_are_ours(crowd=2)

    def start_haproxy(self, extra, **variables):
        Path("both").write_bytes(Path("cert").read_bytes() + Path("key").read_bytes())
        extra += "\n    user nobody" if os.geteuid() == 0 else ""
        Path("haproxy.cfg").write_text(HAPROXY.format(modules=MODULES, port=self.port, ciphers=CIPHERS, extra=extra))
        # With -W it forks its worker after loading the key.
        self.start(
            [program("haproxy"), "-W", "-db", "-f", "haproxy.cfg"],
            GPUCRYPT_COUNTERS_FILE=self.counters_file,
            **variables,
        )

    def test_haproxy(self):
        self.start_haproxy("insecure-fork-wanted")
        self.assert_handshakes_are_ours(crowd=32)
        self.assert_ends_cleanly(signal.SIGUSR1)

    def test_haproxy_batches_a_crowd(self):
        self.start_haproxy("insecure-fork-wanted", GPUCRYPT_WAIT_US=2_000_000)  # beside this, any machine is fast
        sent = 0

        # One stall of the client can make the queue give up waiting for a while. So the load goes on until it shows.
        def send_more_and_see_a_batch():
            nonlocal sent
            self.fetch("--parallel --parallel-immediate", times=32)
            sent += 32
            counters = self.counters()
            return counters["batches"] < counters["signatures"]

        wait_until(send_more_and_see_a_batch)
        self.assert_ends_cleanly(signal.SIGUSR1)
        self.assert_counters(signatures=sent, forwarded_signatures=0)
        self.assertLess(self.counters()["batches"], sent)

    def test_haproxy_signs_sparse_handshakes_on_its_own(self):
        self.start_haproxy("insecure-fork-wanted")
        for _ in range(6):
            self.fetch("--tlsv1.3")
        self.assert_ends_cleanly(signal.SIGUSR1)
        self.assert_counters(signatures=6, computed_by_caller=4)

    def test_haproxy_that_forbids_threads_signs_on_its_own_and_is_told_once(self):
        self.start_haproxy("")
        self.fetch("--parallel --parallel-immediate", times=32)
        self.assert_ends_cleanly(signal.SIGUSR1)
        self.assert_counters(signatures=32, forwarded_signatures=0)
        if self.counters()["computed_by_caller"] < 32 and "gpucrypt" not in Path("log").read_text():
            self.skipTest("this kernel does not enforce RLIMIT_NPROC")
        self.assert_counters(computed_by_caller=32)
        self.assertEqual(Path("log").read_text().count("gpucrypt: cannot start threads"), 1)

    def test_nginx(self):
        Path("cnf").write_text(f"{CONFIG}counters_file = {self.counters_file}\n")
        Path("nginx.conf").write_text(NGINX.format(port=self.port, ciphers=CIPHERS))
        self.start([program("nginx"), "-p", self.folder, "-e", "stderr", "-c", "nginx.conf"], OPENSSL_CONF="cnf")
        self.assert_handshakes_are_ours(crowd=32)
        self.assert_counters(computed_by_caller=35)
        self.assert_ends_cleanly(signal.SIGQUIT)


if __name__ == "__main__":
    unittest.main()
