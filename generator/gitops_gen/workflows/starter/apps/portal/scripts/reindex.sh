#!/bin/sh
set -eu
exec bin/rails search:reindex
