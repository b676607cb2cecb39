"""The test cluster's default StorageClass: each volume is a file system of its own, which fills up and can grow.

It runs in the cluster's state folder. XFS is used because ext4 cannot grow while mounted without CAP_SYS_RESOURCE.
"""

import json
import os
import re
import subprocess
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import requests

Json = dict[str, Any]
CLASS = "loop"
PROVISIONER = "weir.dev/loop"
VOLUMES = "api/v1/persistentvolumes"
SMALLEST_XFS = 300 << 20
UNITS = {"": 1, "k": 10**3, "M": 10**6, "G": 10**9, "T": 10**12, "Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40}


def call(method: str, path: str, body: Json | None = None) -> requests.Response:
    headers = {
        "Authorization": f"Bearer {Path('token').read_text().strip()}",
        "Content-Type": "application/merge-patch+json" if method == "PATCH" else "application/json",
    }
    url = f"https://127.0.0.1:6443/{path}"
    reply = requests.request(method, url, json=body, headers=headers, verify="ca.crt", stream=method == "GET")
    # Events are handled again after a failure, so what is already there or already gone counts as done.
    if reply.status_code not in (404, 409):
        reply.raise_for_status()
    return reply


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def size(quantity: str) -> int:
    number, unit = re.findall(r"([\d.]+)(\w*)", quantity)[0]
    return int(float(number) * UNITS[unit])


class Disk:
    def __init__(self, name: str) -> None:
        self.folder = Path("volumes", name).resolve()
        self.file = self.folder.with_suffix(".img")

    def device(self) -> str:
        return run("findmnt", "--noheadings", "--output=SOURCE", self.folder)

    def create(self, length: int) -> None:
        if self.folder.is_mount():
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        self.file.touch()
        os.truncate(self.file, length)
        run("mkfs.xfs", "-q", "-f", self.file)
        run("mount", "-o", "loop", self.file, self.folder)
        # Otherwise each page is cached twice, and both copies count against the pod's memory.
        run("losetup", "--direct-io=on", self.device())

    def grow(self, length: int) -> None:
        os.truncate(self.file, length)
        run("losetup", "--set-capacity", self.device())
        run("xfs_growfs", self.folder)

    def remove(self) -> None:
        if self.folder.is_mount():
            run("umount", "--lazy", self.folder)
        self.file.unlink(missing_ok=True)


def on_claim(claim: Json) -> None:
    meta, spec = claim["metadata"], claim["spec"]
    if spec.get("storageClassName") != CLASS or "deletionTimestamp" in meta:
        return
    name = f"pvc-{meta['uid']}"
    disk = Disk(name)
    length = max(size(spec["resources"]["requests"]["storage"]), SMALLEST_XFS)
    capacity = {"storage": f"{-(-length // 1024)}Ki"}
    if "volumeName" not in spec:
        disk.create(length)
        anywhere = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "Exists"}]}
        volume = {
            "capacity": capacity,
            "accessModes": spec["accessModes"],
            "storageClassName": CLASS,
            "persistentVolumeReclaimPolicy": "Delete",
            "claimRef": {key: meta[key] for key in ("namespace", "name", "uid")},
            "local": {"path": str(disk.folder)},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [anywhere]}},
        }
        annotations = {"pv.kubernetes.io/provisioned-by": PROVISIONER}
        call("POST", VOLUMES, {"metadata": {"name": name, "annotations": annotations}, "spec": volume})
    elif claim["status"]["phase"] == "Bound" and size(claim["status"]["capacity"]["storage"]) < length:
        disk.grow(length)
        status = f"api/v1/namespaces/{meta['namespace']}/persistentvolumeclaims/{meta['name']}/status"
        call("PATCH", status, {"status": {"capacity": capacity}})
        call("PATCH", f"{VOLUMES}/{name}", {"spec": {"capacity": capacity}})


def on_volume(volume: Json) -> None:
    if volume["spec"].get("storageClassName") == CLASS and volume["status"]["phase"] == "Released":
        Disk(volume["metadata"]["name"]).remove()
        call("DELETE", f"{VOLUMES}/{volume['metadata']['name']}")


def watch(path: str, handle: Callable[[Json], None]) -> None:
    """A new watch begins with every existing object, so starting again is the retry."""
    while True:
        try:
            for line in call("GET", f"{path}?watch=true").iter_lines():
                event = json.loads(line)
                if event["type"] in ("ADDED", "MODIFIED"):
                    handle(event["object"])
        except (OSError, subprocess.CalledProcessError):
            traceback.print_exc()
            time.sleep(1)


def main() -> None:
    metadata = {"name": CLASS, "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}
    storage_class = {"metadata": metadata, "provisioner": PROVISIONER, "allowVolumeExpansion": True}
    call("POST", "apis/storage.k8s.io/v1/storageclasses", storage_class)
    threading.Thread(target=watch, args=(VOLUMES, on_volume), daemon=True).start()
    watch("api/v1/persistentvolumeclaims", on_claim)


if __name__ == "__main__":
    main()
