"""What users run today, set up to be as fast as it can be."""

import re
from functools import partial

import numpy as np
import Stemmer
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sumy.nlp.stemmers import Stemmer as SumyStemmer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.edmundson import EdmundsonSummarizer
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.summarizers.lsa import LsaSummarizer
from sumy.summarizers.luhn import LuhnSummarizer
from sumy.summarizers.text_rank import TextRankSummarizer
from sumy.utils import get_stop_words

SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*\n")
WORD = re.compile(r"\w+(?:'\w+)*")
SUMMARIZERS = {
    "luhn": LuhnSummarizer,
    "textrank": TextRankSummarizer,
    "lexrank": LexRankSummarizer,
    "lsa": LsaSummarizer,
    "edmundson": partial(EdmundsonSummarizer, key_weight=1.0),
}
CUES = {"bonus_words": ["significant", "result"], "stigma_words": ["hardly", "perhaps"]}


class RegexTokenizer:
    """sumy's own needs a download, and is slower."""

    language = "english"
    to_sentences = staticmethod(SENTENCE_END.split)
    to_words = staticmethod(WORD.findall)


def sumy(method, texts):
    summarizer = SUMMARIZERS[method](SumyStemmer("english"))
    summarizer.stop_words = get_stop_words("english")
    if method == "edmundson":
        summarizer.null_words = summarizer.stop_words
        summarizer.bonus_words, summarizer.stigma_words = CUES.values()
    parsed = (PlaintextParser.from_string(text, RegexTokenizer) for text in texts)
    return [summarizer(parser.document, 3) for parser in parsed]


def count_vectorizer_tfidf(texts):
    """sentrank's formula. Each distinct word is stemmed once, and columns are then merged."""
    documents = [SENTENCE_END.split(text) for text in texts]
    vectorizer = CountVectorizer(stop_words="english")
    by_word = vectorizer.fit_transform(sentence for each in documents for sentence in each)
    stems = Stemmer.Stemmer("english").stemWords(vectorizer.get_feature_names_out().tolist())
    counts = by_word @ _indicator(np.unique(stems, return_inverse=True)[1])
    owners = _indicator(np.repeat(np.arange(len(texts)), [len(each) for each in documents]))
    tf = (owners.T @ counts).tocsr()
    idf = np.log(len(texts) / np.bincount(tf.indices))
    entries = counts.tocoo()
    weights = tf[owners.indices[entries.row], entries.col] * idf[entries.col]
    return np.bincount(entries.row, entries.data * weights, counts.shape[0])


def _indicator(columns):
    return sparse.csr_array((np.ones(len(columns)), columns, np.arange(len(columns) + 1)))
