#!/bin/bash
# Holds the resources for the shells that Connect opens, until it is cancelled or out of time.
while sleep 600; do :; done
