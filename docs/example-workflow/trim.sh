#!/bin/bash
# Cuts unknown bases from both ends of each read, and drops reads that are then too short.
awk '{ gsub(/^N+|N+$/, "") } length >= 6' "$1"
