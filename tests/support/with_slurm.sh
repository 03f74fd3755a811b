#!/usr/bin/env bash
# Runs a command beside a private Slurm of one node, which listens on loopback only.
set -euo pipefail
PATH=$PATH:/usr/sbin
for tool in munged slurmctld slurmd sbatch; do
  command -v "$tool" >/dev/null || { echo "skipped: $tool is not installed" && exit; }
done
home=$(mktemp -d /tmp/slurm-XXXXXX)
chmod 755 "$home"
daemons=()
trap 'kill "${daemons[@]}" 2>/dev/null; wait; rm -rf "$home"' EXIT

port=$((20000 + $$ % 5000 * 2))
export SLURM_CONF=$home/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$home/munge
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES
CONF
mkdir "$home/state" "$home/spool"
(umask 077 && head -c 128 /dev/urandom >"$home/key")
munged --foreground --force --key-file "$home/key" --socket "$home/munge" \
  --pid-file "$home/munged.pid" --seed-file "$home/seed" &>"$home/log" &
daemons+=($!)

# wait_for COMMAND...: for up to a minute.
wait_for() {
  for _ in {1..600}; do
    if "$@" &>/dev/null; then return; fi
    sleep 0.1
  done
  cat "$home/log"
  exit 1
}
node_is_idle() { [[ $(sinfo --noheader --format=%T) == idle ]]; }

wait_for test -S "$home/munge"
slurmctld -D &>>"$home/log" &
daemons+=($!)
slurmd -D -N localhost &>>"$home/log" &
daemons+=($!)
wait_for node_is_idle
"$@"
