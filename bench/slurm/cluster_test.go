//go:build integration && linux

package slurm

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The node claims four cores whatever it has, so that all tasks run at once, and a GPU.
const slurmConf = `ClusterName=%[5]s
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=%[3]d
SlurmdPort=%[4]d
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=%[2]s
SlurmdUser=%[2]s
AuthType=auth/munge
AuthInfo=socket=%[1]s/munge.socket,cred_expire=5
StateSaveLocation=%[1]s/state
SlurmdSpoolDir=%[1]s/spool
SlurmctldPidFile=%[1]s/slurmctld.pid
SlurmdPidFile=%[1]s/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MaxArraySize=5
GresTypes=gpu
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4 Gres=gpu:1
PartitionName=test Nodes=node Default=YES
`

// startCluster runs a private Slurm of one node until the test ends, and points
// Slurm's commands at it.
func startCluster(t *testing.T, name string) {
	dir, err := os.MkdirTemp("", "slurm") // short enough for a socket's path
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	me, err := user.Current()
	must(t, err)
	in := func(file string) string { return filepath.Join(dir, file) }
	must(t, os.WriteFile(in("munge.key"), []byte(rand.Text()+rand.Text()), 0o600))
	must(t, os.WriteFile(in("slurm.conf"), fmt.Appendf(nil, slurmConf, dir, me.Username, freePort(t), freePort(t), name), 0o600))
	must(t, os.WriteFile(in("gres.conf"), []byte("Name=gpu File=/dev/null\n"), 0o600))
	t.Setenv("SLURM_CONF", in("slurm.conf"))
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")

	daemon(t, dir, "munged", "--foreground", "--force", "--socket="+in("munge.socket"), "--key-file="+in("munge.key"),
		"--pid-file="+in("munged.pid"), "--seed-file="+in("munged.seed"))
	await(t, "munged", func() bool { return exec.Command("munge", "--no-input", "--socket="+in("munge.socket")).Run() == nil })
	daemon(t, dir, "slurmctld", "-D")
	daemon(t, dir, "slurmd", "-D", "-N", "node")
	await(t, "an idle node", func() bool { return run(t, "sinfo", "--noheader", "--format=%T") == "idle\n" })
	t.Cleanup(func() {
		run(t, "scancel", "--partition=test")
		awaitEmptyQueue(t)
	})
}

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func daemon(t *testing.T, dir, name string, args ...string) {
	if _, err := exec.LookPath(name); err != nil {
		t.Fatalf("%v; install slurmctld, slurmd, slurm-client and munge", err)
	}
	cmd := exec.Command(name, args...)
	// Slurm listens at the address of the host's name. Where that is not loopback,
	// the daemons get a host name of their own, which takes root.
	host, _ := os.Hostname()
	if address, err := net.ResolveIPAddr("ip4", host); err != nil || address.String() != "127.0.0.1" {
		cmd = exec.Command("unshare", append([]string{"--uts", "sh", "-c", `hostname localhost && exec "$@"`, "sh", name}, args...)...)
	}
	log, err := os.Create(filepath.Join(dir, name+".log"))
	must(t, err)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		defer time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
		log.Close()
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("%s:\n%s", name, text[max(0, len(text)-3000):])
		}
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run returns a command's standard output.
func run(t *testing.T, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, &stderr)
	}
	return string(out)
}

func await(t *testing.T, what string, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(4 * time.Minute); !ready(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func awaitEmptyQueue(t *testing.T) {
	t.Helper()
	await(t, "the queue to empty", func() bool { return run(t, "squeue", "--noheader") == "" })
}
