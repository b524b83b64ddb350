#!/bin/sh
# Starts Mosquitto with two accounts from the environment. Nobody gets in without a password.
set -eu
umask 077
cd "$(mktemp -d)"
: >passwords
mosquitto_passwd -b passwords toolsight "${MQTT_PASSWORD:?}"
mosquitto_passwd -b passwords reader "${MQTT_READER_PASSWORD:?}"
cat >rules <<END
user toolsight
topic readwrite toolsight/#

user reader
topic read toolsight/#
END
cat >mosquitto.conf <<END
listener ${MQTT_PORT:-1883} ${MQTT_ADDRESS:-}
allow_anonymous false
password_file $PWD/passwords
acl_file $PWD/rules
END
exec mosquitto -c mosquitto.conf
