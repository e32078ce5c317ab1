#!/bin/sh
# Teaches a class from one picture, and asks about another. Usage: teach.sh http://127.0.0.1:8720 SHOT QUERY
set -e
curl -sf "$1/api/classes" -H "Content-Type: application/json" -d '{"name": "mug"}' && echo
curl -sf "$1/api/classes/1/shots" --data-binary "@$2" && echo
curl -sf "$1/api/predict" -F "picture=@$3" && echo
