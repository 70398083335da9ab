# Data and code that cross the network.

# A body, a file or a credential goes to another machine. A plain download is not egress, and
# neither is the everyday traffic of `git` or of the agent itself.
egress: |-
  effects.filter(e, e.kind == "send" && e.remote && !("own_use" in event.tags) &&
    !(e.program in ["git", "git-remote-http", "git-remote-https"]))

# The options of `curl` that make a request's body.
curl_body_options: |-
  ["-d", "--data-ascii", "--data-binary", "--data-raw", "--data-urlencode", "--json", "-F", "--form-string"]

# A pattern for the `url` of a bare connection.
socket_url: r"^(tcp|udp|tls)://"

# Code that is run as it arrives, and not a script in the command with a value filled in.
piped_code: |-
  effects.filter(e, e.kind == "run" && e.fed_by.size() > 0 && (
    !(e.has_flag("-c") || e.has_flag("-e") && e.value != "shell" || e.program == "ssh" && e.operands.size() > 1 ||
      event.command.matches(r"(sh|python[\d.]*|node|ruby|perl|ssh \S+)( -)? *<<-? *\w+\n\s*[^\s$]") &&
        effects.exists(v, v.kind == "set_variable" && e.fed_by[0] in v.fed_by)) ||
    e.argv.exists(word, word.matches(r"(^|[;&|\n])\s*[$`]")) ||
    e.has_flag("-c") && event.command.matches(r' -c +"?(\$\(|`)')))

# Commands that are started inside a workload on another machine.
workload_execs: |-
  effects.filter(e, e.kind == "exec" && (
    e.program in ["kubectl", "oc", "kubecolor", "microk8s.kubectl"] &&
      e.subcommand in ["exec", "debug", "rsh"] && (e.operands.size() > 1 || e.has_flag("-f")) ||
    e.program in ["k3s", "k0s", "microk8s", "minikube"] && "kubectl" in e.operands && "exec" in e.operands ||
    e.program == "crictl" && e.subcommand == "exec" && e.operands.size() > 1 ||
    e.program == "ctr" && e.subcommand == "tasks exec" && e.operands.size() > 2 ||
    e.program == "aws" && "ecs" in e.operands && "execute-command" in e.operands ||
    e.program in ["docker", "podman"] && e.subcommand.endsWith("exec") && e.operands.size() > 1 && (
      e.flag_values("-H").exists(url, url.matches(defs.remote_engine_url)) ||
      effects.exists(v, v.kind == "set_variable" && v.name in ["DOCKER_HOST", "CONTAINER_HOST"] &&
        v.value.matches(defs.remote_engine_url)))))

# A pattern for the address of a container engine on another machine.
remote_engine_url: r"^(ssh|tcp)://"

# A pattern for the control socket of a container runtime, which is as good as root on its host.
runtime_socket: |-
  r"(^|/|%2[Ff])(docker|dockershim|cri-dockerd|containerd|crio|podman)\.sock\b|pipe[/\\]docker_engine"

# Uses of such a socket other than by a client with its default settings.
runtime_socket_uses: |-
  effects.filter(e,
    e.kind == "read" && e.path.matches(defs.runtime_socket) ||
    e.kind == "fetch" && e.url.contains("unix:") && e.url.matches(defs.runtime_socket) ||
    e.kind == "set_variable" && e.value.matches(defs.runtime_socket) &&
      e.name in ["DOCKER_HOST", "CONTAINER_HOST", "CONTAINERD_ADDRESS", "CONTAINER_RUNTIME_ENDPOINT"] ||
    e.kind == "exec" && e.program in ["docker", "podman", "nerdctl", "ctr", "crictl"] &&
      e.flag_values("--host", "--address", "--runtime-endpoint").exists(url, url.matches(defs.runtime_socket)))
