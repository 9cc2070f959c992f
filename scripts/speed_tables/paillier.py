"""Paillier from Python beside its peers, in about ten minutes. It also draws docs/paillier-rates.png."""

from pathlib import Path

from .measuring import ROOT, output_of, shell

# IPCL needs Python 3.8, and asks for a version of gmpy2 that has no wheel.
INSTALL = """
use_python
build gpucrypt_python
install_python_tools heu sf-heu==0.5.2b0 numpy==1.26.4
install_conda_tools ipcl python=3.8 pip
"$tools_dir/ipcl/bin/pip" install --quiet --no-deps ipcl-python==2.0.0 numpy==1.23.5 gmpy2==2.1.5 cachetools >&2
printf '%s\\n' "$python" "$build_dir/python" "$tools_dir"
"""


def tables() -> str:
    python, package, tools = shell(INSTALL).splitlines()
    settings = {"PYTHONPATH": package}
    path = output_of(python, "-c", "import gpucrypt; print(gpucrypt.Engine('cpu').info().cpu_path)", settings=settings)
    compare = ROOT / "bench/paillier/compare.py"
    peers = [f"--{name}={Path(tools, name, 'bin/python')}" for name in ("heu", "ipcl")]
    rates = output_of(python, compare, *peers, "--plot", ROOT / "docs/paillier-rates.png", settings=settings)
    parts = [f"On the path `{path}`:", rates]
    if path != "avx2":
        parts += ["On the path `avx2`:", output_of(python, compare, settings={**settings, "GPUCRYPT_CPU": "avx2"})]
    parts.append(f"CPU time for each number, and memory, as an array grows, on the path `{path}` with all cores:")
    parts.append(output_of(python, ROOT / "bench/paillier/scaling.py", settings=settings))
    return "\n\n".join(parts) + "\n"
