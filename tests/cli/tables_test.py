"""Lines and tables as people save them. 4^13 mod 497 is 445, and 5^3 mod 13 is 8."""

import csv
import io
import random
import unittest

from harness import ToolTest, openssl, run

HEADER = "base,exponent,modulus\n"
ROWS = "4,13,497\n5,3,13\n"


class Tables(ToolTest):
    def assert_all_read(self, *tables):
        for table in tables:
            with self.subTest(table):
                self.assertEqual(self.lines("modexp", table), ["445", "8"])

    def test_empty_cells_count_and_spaces_stay(self):
        self.assert_all_read(
            "name,base,exponent,modulus,note\nTest 1,4,13,497,\nTest 2,5,3,13,\n",
            ",base,exponent,modulus\n0,4,13,497\n1,5,3,13\n",
            "test name\tbase\texponent\tmodulus\n1,5\t4\t13\t497\n\t5\t3\t13\n",
            "id;modulus;;exponent;base\n1,5;497;;13;4\n'tis;13;7;3;5\n",
            'note,base,exponent,modulus\n"a ""b"",\n\n# c",4,13,497\n5" disk,5,3,13\n',
            'base,"a long\nname",exponent,modulus\n4,,13,497\n5,,3,13\n',
            "base,exponent,modulus,folder\n4,13,497,C:\\\n5,3,13,abc\\\n",
        )

    def test_a_row_with_the_headers_cells_is_no_comment(self):
        self.assert_all_read(
            "id,base,exponent,modulus\n#1,4,13,497\n#2,5,3,13\n",
            'Item #,base,exponent,modulus\n"# 1",4,13,497\n# a comment\n#N/A,5,3,13\n',
            "#,base,exponent,modulus\n1,4,13,497\nTest #2,5,3,13\n",
            "id base exponent modulus\n#1 4 13 497\n# the second row\n#2 5 3 13\n",
        )
        for mark in ["#", "# "]:
            self.assert_items_fail("modexp", f"{HEADER}{mark}4,13,497\n5,3,13\n", ["error", "8"], "holds '#'")
        self.assert_items_fail("modexp", "id," + HEADER + "#1,4,13\n#2,,,\n", ["error", "error"], "found 3")

    def test_between_spaces_the_words_tell_a_comment_from_a_row(self):
        for comment in ["#see 12 and 13", "#TODO check this", "## three more words", "#1st try", "# 7 2 3 5"]:
            self.assert_all_read(
                f"id base exponent modulus\n{comment}\nx 4 13 497\n{comment}\n# 5 3 13\n",
                f"base exponent modulus #all\n{comment}\n4 13 497\n{comment}\n5 3 13\n",
            )
        for row in ["#1 4 13", "#1 4 x 497", f"#one 4 {10**40}"]:
            self.assert_items_fail("modexp", f"id base exponent modulus\n{row}\n", ["error"], "line 2")

    def test_a_second_reading_draws_a_warning(self):
        for table, answers, warning in [
            ("# modulus,exponent,base\n497,13,4\n", "1\n", "line 1: warning: this comment does not set the order"),
            ("2024 01 15\n" + HEADER + ROWS, "14\n445\n8\n", "line 2: warning: what stands above this header"),
        ]:
            status, out, err = run("modexp", table)
            self.assertEqual((status, out, err.count("\n")), (0, answers, 1))
            self.assertIn(warning, err)
        self.assert_all_read(
            " modulus,exponent,base\n497,13,4\n13,3,5\n",
            "#2024 01 15\n" + HEADER + ROWS,
            "# base exponent modulus\n# the modulus, base and exponent\n" + ROWS,
            "# modulus,exponent,base\n" + HEADER + ROWS,
        )

    def test_titles_and_empty_rows_change_nothing(self):
        titles = ["Modexp test vectors", "Powers,,\n,,", "Year,2024\n\nBy,me", "2024-01-05", '"Big, odd"', 'A 5" disk']
        self.assert_all_read(*(f"{title}\n{HEADER}{ROWS}" for title in titles))
        self.assert_all_read(
            "Table of base exponent modulus values\nmade on Monday\n" + HEADER + ROWS,
            HEADER + '\n4,13,497\n,,\n;;\n"",""\n  \n5,3,13\n',
        )

    def test_hand_written_tables(self):
        self.assert_all_read(
            "base, exponent, modulus # in, this, order\n 4 , 13 , 497 # first, best\n# one, more\n5,3,13,,\n",
            "base,exponent,modulus,\n4,13,497\n5,3,13,\n",
            "base,exponent,modulus,note\n4,13,497,fine,\n# comment,,,\n5,3,13,#2\n",
            HEADER + "4 13 497\n5;3;13\n",
            "base exponent modulus\n4\t13   497\n5, 3, 13\n",
            "base\t\texponent\tmodulus\n4\t\t\t13\t497\n5\t3\t13\n",
            "base,exponent modulus\n4,13 497\n5 3,13\n",
            "'id','base','exponent','modulus'\n'a, b','4','13','497'\n'c','5','3','13'\n",
            '"modulus,exponent,base"\n"497,13,4"\n"13,3,5",,\n',
            '"id;modulus;exponent;base",\n"a;497;13;4",\n"b;13;3;5",\n',
            HEADER + "4,13,497\n\ufeff" + HEADER + "5,3,13\n",
            HEADER + "4,13,497\nid;modulus;base;exponent\n7;13;5;3\n",
        )

    def test_a_row_that_could_be_misread_fails(self):
        for table, words in [
            ("base\texponent\tmodulus\tnote\n1,234\t13\t497\t\n", "the base holds ','"),
            ("base,exponent,modulus,note\n1,234,13,497,\n", "expected 4 fields (as in the header), found 5"),
            ("base;exponent;modulus\n1,234,567\n", "found 1"),
            (HEADER + '"1,234,567"\n', "found 1"),
            (HEADER + '"1,234,567",,\n', "the base holds ','"),
            ("base;exponent;modulus;note\n1 234;13;497;\n", "the base holds ' '"),
            ("id,base,exponent,modulus,note\n1,4,,497,7\n", "the exponent is empty"),
            ("\tbase\texponent\tmodulus\n0\t4\t13\n", "found 3"),
            (HEADER + "4,13,#N/A\n", "spreadsheet error #N/A"),
            ('base,exponent,modulus,note\n4,13,497,"open\n5,3,13,\n', "not closed (the row goes on to line 3)"),
        ]:
            self.assert_items_fail("modexp", table, ["error"], words)
        self.assert_items_fail("modexp", HEADER + '"4,13,497\n5,3,13\n', ["error", "8"], "line 2: a quote is not")

    def test_a_header_that_is_not_understood_stops_the_run(self):
        for header in ["n,e,m", "Zahl,Hochzahl,Teiler", "my base,my exponent,my modulus", "base,exponent,2048-bit n"]:
            for above in ["", "A title\n\n"]:
                self.assert_refused(
                    "modexp", f"the header '{header}' is not understood", f"{above}{header}\n497,13,4\n"
                )
        self.assert_refused("modexp", "line 1: the header", "x,y,z\nsecond try\n497,13,4\n")
        self.assert_refused("modexp", "does not name the base", "n e m\n")
        self.assert_refused("modexp", "it has | between its names", "base|exponent|modulus\n4|13|497\n")
        self.assert_refused("modexp", "names the modulus", "base,exponent,modulus,n\n1,2,3,4\n")
        self.assert_refused("modexp", "line 1: the header", "id,left,middle,right\n" + "1,2,3,4\n" * 200)

    def test_a_later_header_that_is_not_understood_stops_it_too(self):
        status, out, err = run("modexp", ROWS + "n,e,m\n497,13,4\n")
        self.assertEqual((status, out), (2, "445\n8\n"))
        self.assertIn("line 3: the header 'n,e,m'", err)
        self.assert_items_fail("modexp", "4 13 497\na b c\n5 3 13\n", ["445", "error", "8"], "line 2: the base")

    def test_the_advice_on_a_header_works(self):
        self.assert_refused("modexp", "if it is a title, start it with #", "Modexp test vectors\n" + ROWS)
        self.assert_all_read("#Modexp test vectors\n" + ROWS)

    def test_a_bad_first_item_is_no_header(self):
        for item in ["4 13", "x 3 5", "ab cd ef", "nonsense", "error error error", "1.5 3 5", "12x 13y 14z", '"4 13']:
            self.assert_items_fail("modexp", f"{item}\n{ROWS}", ["error", "445", "8"], "line 1: ")
        self.assert_items_fail("modexp", "4 13 ff\n" + HEADER + ROWS, ["error", "445", "8"], "line 1: ")
        self.assert_items_fail("modexp", "what\n" * 300, ["error"] * 300, "line 300: ")

    def test_lines_that_bc_breaks_are_joined(self):
        self.assertEqual(self.lines("modexp", f"{str(2**255 - 19)[:68]}\\\n{str(2**255 - 19)[68:]} 3 1009\n"), ["497"])
        for header, separator in [("", " "), (HEADER, ",")]:
            row = separator.join(map(str, [3**200, 5**90, 7**150]))
            for width in [1, 68, 96, 97]:
                broken = "\\\r\n".join(row[i : i + width] for i in range(0, len(row), width))
                expected = [str(pow(3**200, 5**90, 7**150))] * 2
                self.assertEqual(self.lines("modexp", f"{header}{broken}\n{broken}"), expected)
        self.assert_all_read("# from C:\\data\\\n" + ROWS, "4 13 497 # 1\\\n5 3 13\n")

    def test_utf16_that_is_broken_costs_only_its_line(self):
        text = "\ufeff# \U0001f600\n4 13 497\n1\ud800 2 3\n5 3 13\n7".encode("utf-16-le", "surrogatepass")
        self.assert_items_fail("modexp", text[:-1], ["445", "error", "8", "error"], "line 3: the base holds '?'")

    def test_rsa_signs_the_right_cell_and_skips_no_signature(self):
        self.output("rsa keygen --bits 512 --out key")
        signature = openssl("dgst -sha256 -sign key", b"abc").hex()
        sign, verify = (f"rsa {command} --key key --scheme pkcs1" for command in ("sign", "verify"))
        for above in ["", "Test data\n", "Data\n", "Messages,,\nJune, 2024-06,\n"]:
            for name in ["name", "#", '"two\nlines"']:
                self.assertEqual(self.lines(sign, f"{above}{name},message,note\nBatch 12,616263,\n"), [signature])
        self.assert_items_fail(sign, "name,message\ndata,zz\n12,616263\n", ["error", signature], "line 2")
        self.assert_items_fail(sign, "name,message\nfirst,616263\nBatch 12\n", [signature, "error"], "found 1")
        self.assert_items_fail(sign, "name message\ndata 61626\n12 616263\n", ["error", signature], "line 2")
        self.assertEqual(self.lines(sign, 'note,\tmessage\n,\t,\n"a,b",\t616263\n'), [signature])
        self.assert_items_fail(sign, "message\nzz\n123\n616263\n", ["error", "error", signature], "line 2")
        self.assert_items_fail(sign, "hello\n616263\n", ["error", signature], "line 1")
        self.assert_refused(sign, "does not name the message", "id,message text,note\nBatch 12,616263,\n")
        table = f"id,message,signature\n#1,616263,{signature}\n#2,616264,{signature}\n"
        for text in [table, table.replace(",", " "), table.replace(",", " ").replace("#2", "#")]:
            self.assert_items_fail(verify, text, ["ok", "bad"])

    def test_whatever_pythons_csv_writer_writes(self):
        rng = random.Random(13)
        pieces = [*" \t,;\"'#\\-", "\n", "\r\n", "12", "0x1f", "Test", "é€\U0001f600", "base", "#N/A", "1,234"]

        def any_text():
            return "".join(rng.choices(pieces, k=rng.randrange(4)))

        for _ in range(300):
            others = rng.sample(["", "id", "Test name", "a, b; c", 'the "x"', "No.#", "two\nlines"], rng.randrange(4))
            names = [rng.choice([name, name.upper()]) for name in ("base", "exponent", "modulus")] + others
            rng.shuffle(names)
            text = io.StringIO()
            quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
            ending = rng.choice(["\n", "\r\n"])
            writer = csv.writer(text, delimiter=rng.choice(",;\t"), quoting=quoting, lineterminator=ending)
            writer.writerows([["Powers, 2024"], []][: rng.randrange(3)])
            writer.writerow(names)
            expected = []
            for _ in range(8):
                item = {name: 1 + rng.getrandbits(rng.choice([4, 70])) for name in ("base", "exponent", "modulus")}
                writer.writerow([item.get(name.lower(), any_text()) for name in names])
                writer.writerows([[""] * len(names)] * (rng.random() < 0.1))
                expected.append(str(pow(*item.values())))
            data = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
            self.assertEqual(self.lines("modexp", data), expected, text.getvalue())

    def test_rsa_reads_whatever_pythons_csv_writer_writes(self):
        self.output("rsa keygen --bits 512 --out key")
        signatures = {text: openssl("dgst -sha256 -sign key", bytes.fromhex(text)).hex() for text in ("12", "616263")}
        rng = random.Random(15)
        pieces = [*" \t,;\"'#\\-", "\n", "12", "Batch", "data", "message", "sig", "m", "s", "#1", "# "]
        titles = ["Test data", "Messages to sign", "Signed on 2024-01-05", "The message and signature list", "Messages"]

        for _ in range(150):
            verifies = rng.random() < 0.5
            others = rng.sample(["", "id", "Test name", "message id", "a, b; c", "#"], rng.randrange(1, 4))
            names = ["message", "signature"][: 1 + verifies] + others
            rng.shuffle(names)
            text = io.StringIO()
            quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
            writer = csv.writer(text, delimiter=rng.choice(",;\t"), quoting=quoting)
            if rng.random() < 0.5:
                writer.writerow([rng.choice(titles)] + [""] * rng.choice([0, len(names) - 1]))
            writer.writerow(names)
            expected = []
            for _ in range(6):
                message, signed = rng.choices(list(signatures), k=2)
                item = {"message": message, "signature": signatures[signed]}
                writer.writerow([item.get(name, "".join(rng.choices(pieces, k=rng.randrange(4)))) for name in names])
                expected.append(("ok" if message == signed else "bad") if verifies else signatures[message])
            status, out, err = run(f"rsa {'verify' if verifies else 'sign'} --key key --scheme pkcs1", text.getvalue())
            self.assertEqual((status, out.split(), err), (int("bad" in expected), expected, ""), text.getvalue())


class NegativeNumbers(ToolTest):
    def test_examples(self):
        lines = "-5 3 1009\n17 -1 3120\n-0x5 3 1009\n\u22125 3 1009\n0 -0 5\n0 -1 1\n"
        self.assertEqual(self.lines("modexp", lines), ["884", "2753", "884", "884", "1", "0"])
        self.assert_items_fail("modexp", "6 -1 9\n2 -1 9\n", ["error", "5"], "line 1: the exponent is negative, and")
        self.assert_items_fail("modexp", "-2 -1 0\n--2 1 5\n-+2 1 5\n", ["error"] * 3, "line 1: the modulus is 0")

    def test_they_equal_pythons_pow(self):
        rng = random.Random(14)
        items, expected = [], []
        for _ in range(1000):
            base, exponent = (rng.choice([1, -1]) * rng.getrandbits(rng.choice([1, 8, 64, 300])) for _ in range(2))
            items.append((base, exponent, 1 + rng.getrandbits(rng.choice([1, 8, 64, 260]))))
            try:
                expected.append(pow(*items[-1]))
            except ValueError:
                expected.append(None)
        for options, style in [("", "d"), ("--hex --method cmm-sdr", "x")]:
            lines = "".join(" ".join(format(number, style) for number in item) + "\n" for item in items)
            answers = ["error" if power is None else format(power, style) for power in expected]
            self.assert_items_fail(f"modexp --backend cpu {options}", lines, answers, "no inverse")

    def test_the_advice_on_hex_works(self):
        self.assert_items_fail("modexp", "4 d 1f1\n", ["error"], "write 0x first or pass --hex")
        self.assertEqual(
            self.lines("modexp", "4 0xd 0x1f1\n") + self.lines("modexp --hex", "4 d 1f1\n"), ["445", "1bd"]
        )


if __name__ == "__main__":
    unittest.main()
