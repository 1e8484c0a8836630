#!/bin/bash
set -e
export BENCH_DOWNLOAD_SCRIPT=download-hits-parquet-single
exec ../lib/benchmark-common.sh
