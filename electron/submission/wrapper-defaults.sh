# shellcheck shell=bash
# The steps of wrapper.sh that a job may do without. A job that needs one defines it again.
jd_may_start() { :; }
jd_webhook() { :; }
jd_afterwards() { :; }

jd_start_sampler() { :; }
jd_end_sampler() { :; }

jd_begin_part() { :; }
jd_warn_if_due() { :; }
jd_part_signalled() { :; }
jd_end_part() { :; }
jd_leave_part() { :; }
