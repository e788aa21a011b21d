#!/bin/sh
# A stand-in for record/gpu-check/known.cu. STANDIN_STEPS are further steps for cuda_app.
# shellcheck disable=SC2086 # several words
STANDIN_DEVICES=@0000:CA:00.0 exec cuda_app "replay=$FIXTURES/cupti/mixed.tsv" $STANDIN_STEPS \
	${1:+fork sleep=600 signal=9}
