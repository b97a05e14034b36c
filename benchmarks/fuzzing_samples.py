"""For each target of the fuzzer, the valid files that none of Goldspan's own writers can make."""

_TEXT = "\U0001f600 Ada Berg met\nOslo."
_REGION = '[{"start":3,"end":7,"text":"Oslo","labels":["LOC"]}]'
_CELL = _REGION.replace('"', '""')
_SHEET = (
    '"annotation_id"\t"annotator"\t"id"\t"label"\t"lead_time"\t"meta"\t"text"\n'
    f'5\t"1"\t1\t"{_CELL}"\t2.5\t"{{""a"":1}}"\t"in Oslo\nnow"\n'
    '6\t"b@example.org"\t1\t""\t1\t""\t"in Oslo\nnow"\n""\t""\t2\t""\t""\t""\t"Riga"\n'
)
_NUMBERED = '{"id":"0","tokens":["in","Oslo"],"ner_tags":[0,1]}\n'
_LABEL_LISTS = {
    "labels.txt": "O\nB-LOC\n",
    "labels.json": '{"id2label":{"0":"O","1":"B-LOC"}}',
    "dataset_info.json": '{"features":{"ner_tags":{"feature":{"names":["O","B-LOC"]}}}}',
    "README.md": "  - name: ner_tags\n    names:\n      '0': O\n      '1': \"B-LOC\"\n",
}
_VALUES = {
    "date": (
        *(
            "2026-06-18T14:05:00.5+02:00",
            "20260618T140500Z",
            "25/06/26 2:05 p.m. EST",
            "2026年6月18日",
        ),
        *("Thursday, the 18th of June 2026 at 2pm", "Thu Jun 18 14:05:00 UTC 2026"),
    ),
    "number": ("-$2,450.75", "1.234,5 million EUR", "12,34,567 mg", "1.5e3", "twelve"),
}

SAMPLES = {
    "conll": {
        "columns.conll": "-DOCSTART- -X- O O\n\nAda NNP B-NP U-PER\n#in IN O O\nOslo NNP B-NP _\n",
        "heading.csv": 'Sentence #,Word,POS,Tag\nSentence: 1,Ada,NNP,B-PER\n,",",",",O\n'
        "Sentence: 2,Oslo,NNP,B-LOC\n",
        "numbered.iob2": "# newdoc id = d\n# text = in  Oslo\n1\tin\tO\t-\n2\tOslo\tB-LOC\t-\n",
    },
    "conllu": {
        "treebank.conllu": "# newdoc id = d\n# sent_id = 1\n# text = im Haus.\n"
        "1-2\tim\t_\t_\t_\t_\t_\t_\t_\t_\n1\tin\tin\tADP\tAPPR\t_\t3\tcase\t_\t_\n"
        "2\tdem\tder\tDET\tART\tCase=Dat\t3\tdet\t_\t_\n"
        "3\tHaus\tHaus\tNOUN\tNN\t_\t0\troot\t_\tSpaceAfter=No\n"
        "3.1\tist\tsein\tAUX\t_\t_\t_\t_\t3:cop\t_\n4\t.\t.\t_\t_\t_\t3\tpunct\t_\t_\n\n",
    },
    "huggingface": {
        f"{number}/{name}": content
        for number, listing in enumerate(_LABEL_LISTS.items())
        for name, content in (listing, ("train.jsonl", _NUMBERED))
    },
    "csv": {"title.csv": 'Calls\n\nid;Note;date\n7;"in; Oslo";25/06/2026\n8;Riga;3/4/2026 2pm\n'},
    "doccano": {
        "relations.jsonl": '{"id":1,"text":"\U0001f600 Ada Oslo","entities":[{"id":1,"label":"PER",'
        '"start_offset":3,"end_offset":6},{"id":2,"label":"LOC","start_offset":7,"end_offset":11}],'
        '"relations":[{"id":1,"from_id":1,"to_id":2,"type":"in"}],"Comments":["sure"]}\n',
    },
    "labelstudio": {
        "min.json": f'[{{"id":1,"body":"in Oslo","ner":{_REGION},"annotator":1,"annotation_id":5,'
        '"lead_time":2.5}]',
    },
    "labelstudio-csv": {"a.csv": _SHEET.replace("\t", ","), "a.tsv": _SHEET},
    "brat": {
        "events.txt": "Ada met Bo in\nOslo",
        "events.ann": "T1\tPER 0 3\tAda\nT2\tMeet 4 7\tmet\nT3\tLOC 11 13;14 18\tin Oslo\n"
        "R1\tIn Arg1:T1 Arg2:T3\nE1\tMeet:T2 Who:T1\nA1\tNegated T1\nA2\tSure E1 High\n"
        "*\tEquiv T1 T3\nN1\tReference T3 Geo:1\tOslo\n#1\tAnnotatorNotes T1\tsure\n",
    },
    "prodigy": {
        "a.jsonl": '{"text":"in Oslo","tokens":[{"text":"in","start":0,"end":2,"id":0},{"text":'
        '"Oslo","start":3,"end":7,"id":1}],"spans":[{"start":3,"end":7,"token_start":1,'
        '"token_end":1,"label":"LOC"}],"answer":"accept","_input_hash":1,"_session_id":"set-a"}\n',
    },
    "webanno": {
        "a.tsv": "#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.Entity|value\n\n\n#Text=in Port Vila\n"
        "1-1\t0-2\tin\t_\n1-2\t3-7\tPort\tLOC[1]|ORG[2]\n1-3\t8-12\tVila\tLOC[1]\n",
    },
    "pubtator": {"a.txt": "1|t|Gout\n1|a|It hurts.\n1\t0\t4\tGout\tDisease\tD1\n\n"},
    "text": {"a.txt": _TEXT},
    "lines": {"a.txt": _TEXT},
    "patterns": {
        "a.jsonl": "Ada Berg\tPER\nOslo\n"
        '{"label":"ID","regex":"(?i)([a-z]{2}-?){1,3}\\\\d+|\\\\p{Lu}"}\n'
        '{"label":"LOC","pattern":[{"LOWER":{"IN":["met"]},"OP":"?"},{"IS_TITLE":true,"OP":"+"},'
        '{"TEXT":{"REGEX":"^[.,]$"},"LENGTH":1}]}\n',
    },
    "conlleval": {"a.txt": "Ada NNP B-PER I-PER\nin IN O O\n\nOslo NNP B-LOC B-ORG\n. . _ O\n"},
    "values": {
        f"{kind}.{number}": words
        for kind, spellings in _VALUES.items()
        for number, words in enumerate(spellings)
    },
}
