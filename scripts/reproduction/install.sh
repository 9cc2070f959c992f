# shellcheck shell=bash disable=SC2154,SC2034 # common.sh sets what this reads, and the caller reads $python
# Installs and builds what this package needs, and names its interpreter in $python.
install_python_tools reproduce 'matplotlib>=3.8,<4' 'pytest>=8'
build gpucrypt_tool papers_bench
export PYTHONPATH=$root/scripts GPUCRYPT_BUILD_DIR=$build_dir
python=$tools_dir/reproduce/bin/python
