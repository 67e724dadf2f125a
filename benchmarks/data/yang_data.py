"""Fetching the data of Yang et al. 2018 (github.com/rainarch/DSNER, Unlicense) at a pinned commit."""

from pathlib import Path
from urllib.parse import quote

import pooch

ADDRESS = "https://raw.githubusercontent.com/rainarch/DSNER/8bef29a/"
PLACES = {  # a start of our path, and what stands for it in the repository
    "ec/dictionary/": "data/supplementary documents/EC.dict/",
    "news/dictionary/": "data/supplementary documents/NEWS.dict/",
    "ec/": "data/EC/",
    "news/": "data/MSRA/",
    "chinese-characters-100d.txt": "resource/embedding/pre_trained_100dim.model",
}
SHA256 = {
    "chinese-characters-100d.txt": "5627252705c1bb8cc2b77bb2f5ea6968df4619c6b3fbaa879ce6add498b24b44",
    "ec/dev": "763158837ff9c5ad1de25afe97dc236b5b166677860b14e8c17ffd97c39f67c9",
    "ec/dictionary/Brand": "2fd14da8b9b3de5333346b8502bb640276556122a9a09dfe30edb375a6224600",
    "ec/dictionary/Material": "16c77a6d2bf1b7436a3d8a2a65f004870cd3eaf32affa921545b633259a0dd1e",
    "ec/dictionary/Model": "5a61bce21df050f30f72ea575ba994bac2063f950ee838f2d724e869fb471af5",
    "ec/dictionary/Product": "99bb9c563749bfca474d335085aa019681422c8684678744bd11e9a2a3dd8878",
    "ec/dictionary/Specification": "78a564f0246547bf64dc6ee2ffb7dfc546cea6144215f5268b36a4f5cbfbc2d0",
    "ec/ds_pa": "96f9c728d5926fdbfe280ace11c7e1957b9e3fc9d80707658e53c0e73d58987e",
    "ec/test": "7b4cc8feab02aa0996bdfd13d232ed4a12ffae731b894a3cbc7dc4cbc5035f2e",
    "ec/train": "7557b03ee30c0c3261797aa12520353cbb66c1d2ee4057b073f6d3b9a95fec6d",
    "news/dev": "d645c7b05581417ac81532b60ca6114f99359109b8e4ecfcc76c146b8560be6c",
    "news/dictionary/Additional Name": "ef4d237412f73d38872055db4a910ca5db55747e7015fe8875e32dff3509b48c",
    "news/dictionary/PERSON": "ec2126cf939918bbdb6e614e6692458e362cef8dff7c3fde87270ac2b7762a07",
    "news/ds_pa": "d4f883221916780933eefb875c3eea65ca7d233d1de0714c375d78ddb13a4c49",
    "news/test": "2c1d9b4cda45e27321422b5b069cb0ac077e5a6f217524b9095807b39cf95ada",
    "news/train": "7a167d1c3292c8309196c209328cb15c7faff68185cff028c48b5c904d70d3fc",
}


def fetch(folder, address=ADDRESS, checksums=SHA256):
    """Downloads the files that `folder` lacks, and refuses any with another checksum."""
    for name, checksum in checksums.items():
        ours, theirs = next(place for place in PLACES.items() if name.startswith(place[0]))
        target = Path(folder, name)
        if not target.exists():
            pooch.retrieve(address + quote(theirs + name.removeprefix(ours)), checksum, target.name, target.parent)
