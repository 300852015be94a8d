#!/usr/bin/env bash
# `relay.sh PROGRAM ADDRESS` runs iroh's own relay for a group, and prints the contra.toml lines for its players.
# Its key, certificate and token are kept in $RELAY_FOLDER, so those lines stay good from one run to the next.
set -euo pipefail

program=$(realpath "$1")
address=$2
port=${PORT:-3340}
umask 077
mkdir -p "${RELAY_FOLDER:=relay}"
cd "$RELAY_FOLDER"

case $address in
    *:*) echo "Give a name or an IPv4 address, with no port. iroh reaches a relay over IPv6 only by name." >&2 && exit 1 ;;
    *[!0-9.]*) subject=DNS:$address ;;
    *) subject=IP:$address ;;
esac
if [[ ! -s $address.pem ]]; then
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650 -subj /CN=relay \
        -addext "subjectAltName=$subject" -addext basicConstraints=critical,CA:FALSE \
        -keyout "$address.key" -out "$address.pem" 2>openssl.log || { cat openssl.log >&2 && exit 1; }
    rm openssl.log
fi
[[ -s token ]] || openssl rand -hex 16 >token

everywhere=0.0.0.0
[[ ! -e /proc/net/if_inet6 ]] || everywhere='[::]'
cat >iroh-relay.toml <<END
http_bind_addr = "127.0.0.1:0"
enable_quic_addr_discovery = true
enable_metrics = false
access.shared_token = ["$(<token)"]

[tls]
https_bind_addr = "$everywhere:$port"
quic_bind_addr = "$everywhere:7842"
cert_mode = "Manual"
manual_cert_path = "$address.pem"
manual_key_path = "$address.key"
END

echo "Open TCP port $port and UDP port 7842 to this machine. Each player puts these lines in contra.toml:" >&2
cat <<END

relays = ["https://$address:$port"]
lookup = []
relay_token = "$(<token)"
relay_certificate = """
$(<"$address.pem")
"""

END
echo "The relay runs until you press Ctrl-C." >&2
exec "$program" --config-path iroh-relay.toml >&2
