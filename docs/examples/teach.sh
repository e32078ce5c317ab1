#!/bin/sh
# Teaches a class from one picture, and asks about another.
# Usage: teach.sh "LINK" SHOT QUERY, with the whole link that fewcam shows, since that holds the token.
set -e
base=${1%%/\?*} query=${1#*\?}

ask() {
    route=$1
    shift
    curl --silent --show-error --fail --globoff "$base/api/$route?$query" "$@"
    echo
}

ask classes -H "Content-Type: application/json" -d '{"name": "mug"}'
ask classes/1/shots --data-binary "@$2"
ask predict -F "picture=@$3"
