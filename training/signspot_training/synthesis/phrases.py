"""What a rendered line says: prose, and the prices, numbers, addresses and codes of signs, forms and receipts."""

from __future__ import annotations

import re
import string
from collections.abc import Callable
from random import Random

from signspot_training.synthesis.texts import Vocabulary, digits

# `{name}` stands for one of that name's alternatives, or for what `_DRAWN` makes of it. `{3}` is three digits.
_SHARED = {
    "phrase": "{prose}|{prose}|{prose}|{prose}|{prose}|{prose}|{prose}|{title}|{title}|{title}|{mixed}|{mixed}|"
    "{contact}|{contact}|{address}|{address}|{item}|{item}|{field}|{field}|{value}|{value}|{lone}|{rare} {words}",
    "rare": "€{n}.{2}|£{n}.{2}|¥{4}|{n}¢|{n}.000₫|{n}°C|{n}°|±{amount}|{n}×{n}|{n}÷{n}|{n}{fraction}|{fraction}|"
    "№{n}|§{n}|©{year}|{Word}®|{Word}™|{word}{raised}|{n}{raised}|m²|m³|{n}µm|"
    "“{Word}|{word}”|‘{word}’|«{word}»|{word}…|{n}–{n}",
    "prose": "{sentence}|{sentence}|{sentence}|{sentence}{stop}|{sentence} {aside}|{sentence} {value}|"
    "{aside} {sentence}",
    "aside": "({words})|\"{words}\"|“{words}”|“{Word} {words}”,|‘{words}’|'{word}'|«{words}»|« {word} »|[{words}]|"
    "– {words}|— {words}|{word}—{word}|- {words}|{word}...|{word}…|. . . {word}|{word}, {word};|{word}/{word}|"
    "{word}-{word}|({letter})|{word}{raised}|{Word}{mark}|• {Word}|{n}. {Word}|{letter}) {Word}|({value}),",
    "mixed": "{token} {token} {token}|{words} {lone} {words}|{value} {sign} {value}|{Word} {sign} {Word} {sign} {Word}|"
    "{words} {value} {words}|{aside} {aside}|{name} {name}|{name} {word} {name}|{identifier} {word}",
    "title": "{Word} {words}|{Word} {Word}|{Word} {Word} {Word}|{Word}|{words} {sign} {words}|{place}|{token} {token}",
    "lone": "{1}|{1}|{1}|{n}|{capital}|{capital}|{letter}|{sign}|{sign}|{symbol}|{symbol}|{roman}",
    "sign": "-|-|-|-|–|–|&|&|+|=|/|:|*|x|×|—|•|%|{bar}|·|÷|>|<|@|~",
    "stop": ".|.|,|,|;|:|!|?|...",
    "mark": "®|™|©|*|!|?|:",
    "raised": "¹|²|³",
    "roman": "I|II|III|IV|V|VI|VII|IX|XI|XII|I.|II.|III.",
    "words": "{word}|{word} {word}|{word} {word}|{word} {word} {word}",
    "identifier": "{plain}_{plain}|{plain}_{plain}_{plain}|{plain}.{plain}|{plain}_{n}|/{plain}/{plain}|#{plain}",
    "value": "{price}|{price}|{price}|{date}|{time}|{measure}|{measure}|{code}|{code}|{n}|{number}|{percent}",
    "number": "{n}.{3}|{n},{3}|{n}.{2}|{n},{1}|{n}.{1}|{4}|{5}|{6}|{8}|{13}|-{n}.{2}|({n})|{n}-{n}|{n}–{n}|{n}/{n}|"
    "{n}.{1}.{1}|#{n}|№ {n}|№{n}|§ {n}|§{n}|© 20{2}|{n}*|+{n}|{n}º|{n}ª",
    "percent": "{n}%|{n}%|{n} %|{n}.{1}%|-{n}%|{n},{2}%|({n}%)",
    "measure": "{amount}{unit}|{amount} {unit}|{amount} {unit}|{n}°|{n}°C|{n} °C|{n}°F|{n}×{n}|{n} × {n} {unit}|"
    "{n}x{n}|±{amount}|{n} ± {amount}|{n}{raised}|{n} ÷ {n}|{n}°{2}'|{n}\"",
    "amount": "{n}|{n}|{n}|{n}|{n}.{1}|{n},{1}|0.{2}|{fraction}|{1}{fraction}",
    "fraction": "½|¼|¾",
    "unit": "kg|g|ml|l|L|m|cm|mm|km|m²|m²|m³|cm³|km²|m2|µm|µg|mg|W|V|kW|km/h|GB|oz|lb",
    "code": "{serial}|{serial}|{serial}-{serial}|{serial}-{serial}-{serial}|{capitals}{4}|{capitals}-{3}|{6}-{capital}|"
    "{2}{capital}-{3}.{2}|{n}/{capitals}-{capitals}|{capitals}/{2}{capital}|{capital}{n}|{n}{capital}|{capitals}",
    "date": "{day}/{month}/{year}|{day}/{month}/{year}|{day}/{month}/{2}|{day}-{month}-{year}|{year}-{month}-{day}|"
    "{day}.{month}.{year}|{2}/{2}/{2}|{year}|{written_date}|{written_date}",
    "day": "0{1}|1{1}|2{1}|30|31|{1}",
    "month": "0{1}|0{1}|10|11|12|{1}",
    "year": "20{2}|201{1}|202{1}|19{2}",
    "time": "{day}:{2}|{day}:{2}:{2}|{day}:00 - {day}:30|{n}h{2}|{n}h - {n}h|{day}:{2} PM|{day}:{2}am|24/7",
    "contact": "{phone}|{call} {phone}|{call} {phone}|{call} {phone} - {phone}|{phone} {sign} {phone}|{url}|"
    "{site} {url}",
    "site": "Email:|E-mail:|Website:|Web:|FB:",
    "item": "{Word} {words}\t{price}|{Word} {words}\t{price}|{n}\t{Word} {word}\t{1}\t{price}\t{price}|{1}\t{n}\t{1}|"
    "{1} x {price}\t{price}|{Word}\t{n}\t{number}|{n}. {Word} {words}\t{n}|{Word} {word} ({measure})\t{price}",
    "field": "{label}: {value}|{label}:\t{value}|{label} : {value}|{label}\t{price}|{label}\t:\t{value}|"
    "{Word} {word}: {Word} {Word}|{label}:\t{label}:|{label} {value}",
}
_VIETNAMESE = {
    "price": "{n}.000|{n}.000|{n},000|{n}.{3}|{n}.000đ|{n}.000 đ|{n}.{3}₫|{n}.000 ₫|{n}K|{n}k|{n}.{3}.{3}|{n},{3},000|"
    "{n}.500 VNĐ|{n}.000Đ|{n}.000đ/{word}|{n}.000₫/{word}|{n}k/{word}|{n}.{3} đồng",
    "phone": "0{3} {3} {3}|0{3} {3} {3}|0{3}.{3}.{3}|0{3}.{3}.{3}|0{9}|09{8}|0{2} {4} {4}|0{2} {3} {4}|(0{2}) {4} {4}|"
    "+84 {3} {3} {3}|0{3} {2} {2} {2}|0{2}.{4}.{4}|1900 {4}|0{3}-{3}-{3}|(0{3}) {1}.{3}.{3}|0{3} {6}",
    "call": "ĐT:|ĐT:|ĐT :|Đt:|SĐT:|DĐ:|Hotline:|Tel:|Fax:|LH:|Zalo:|Điện thoại:",
    "address": "{at} {house} {area}, {ward}, {district}|{house} {area} - {ward} - {district}|{house} Đường {area}, "
    "{district}|{at} {house} {area}, {place}|{place}, {place}|{ward}, {district}, {city}|{house} {area}, {city}",
    "at": "ĐC:|ĐC:|Đ/c:|Đc:|Đ/C:|Địa chỉ:|Số|Add:|CS{1}:",
    "house": "{n}|{n}|{n}|{n}{capital}|{n}/{n}|{n}/{n}{capital}|{n} - {n}|{n}-{n}|{n}/{1}/{n}",
    "ward": "P.{n}|P. {n}|P{1}|Phường {n}|P. {area}|P.{area}|KP.{1}|Tổ {n}",
    "district": "Q.{n}|Q. {n}|Q{1}|Quận {n}|Q. {area}|Q.{area}|H. {area}|TX. {area}",
    "city": "TP.HCM|TP. HCM|Tp.HCM|TP. Hồ Chí Minh|Hà Nội|HN|TP. {area}|Đà Nẵng",
    "written_date": "ngày {day} tháng {month} năm {year}|Ngày {day}/{month}|tháng {month}/{year}",
    "label": "Số|Số|Ngày|Tổng cộng|Thành tiền|Đơn giá|SL|STT|ĐVT|MST|Mã số|Điều {n}|Kính gửi|V/v|Thuế|Tiền mặt|{Word} "
    "{word}|{Word} {word}|Số: {n}/{year}/{issuer}|{n}/{issuer}",
    "issuer": "QĐ-TTg|NĐ-CP|TT-B{capitals}|QĐ-UBND|QH1{1}|NQ-HĐND|{capitals}-{capitals}",
}
_ENGLISH = {
    "price": "{n}.{2}|{n}.{2}|{n}.00|{n}.{1}0|0.00|{money}{n}.{2}|{money}{n}.{2}|{money}{n}|{money}{4}|{money} {n}.{2}|"
    "{money}{n},{3}|{n},{2} €|{n}€|{2}¢|RM{n}.{2}|RM {n}.{2}|{n}.{2} {capitals}|{n},{3}.{2}",
    "money": "$|$|€|€|£|£|¥",
    "phone": "({3}) {3}-{4}|{3}-{3}-{4}|0{1}-{4} {4}|+{2} {2} {4} {4}|0{2}-{7}|{3}.{3}.{4}|0{4} {6}|{3}/{3}-{4}",
    "call": "Tel:|Tel :|Tel.|Fax:|Phone:|Call",
    "address": "{n} {Word} {road}, {Word}|No. {n}, {Word} {Word} {n}/{1},|{Word}, {capitals} {5}|P.O. Box {4}|"
    "{5} {Word} {Word}, {Word}.|Lot {n} & {n}, {Word} {road}|{capital}. {capital}. {Word}",
    "road": "Street|St.|Road|Rd|Avenue|Ave.|Lane",
    "written_date": "{day} {months} {year}|{months} {day}, {year}|{day}-{months}-{2}|{1}th {months}",
    "months": "January|Feb|March|Apr|May|June|July|Aug|September|Oct.|Nov|December",
    "label": "Total|Date|No.|Qty|Cash|Change|Tax|Invoice No|Subtotal|Ref|To|From|Item|Price|{Word}|{Word} {Word}",
}
_GRAMMARS = {
    vietnamese: {name: choices.split("|") for name, choices in (_SHARED | own).items()}
    for vietnamese, own in ((True, _VIETNAMESE), (False, _ENGLISH))
}
_DRAWN: dict[str, Callable[[Random, Vocabulary], str]] = {
    "n": lambda rng, _: str(int(1000 ** rng.random())),
    "bar": lambda *_: "|",
    "letter": lambda rng, _: rng.choice(string.ascii_lowercase),
    "capital": lambda rng, _: rng.choice(string.ascii_uppercase),
    "capitals": lambda rng, _: "".join(rng.choices(string.ascii_uppercase, k=rng.randint(2, 4))),
    "serial": lambda rng, _: "".join(rng.choices(string.ascii_uppercase + 3 * string.digits, k=rng.randint(3, 7))),
    "symbol": lambda rng, vocabulary: rng.choice(vocabulary.symbols),
    "word": lambda rng, vocabulary: vocabulary.word(rng),
    "Word": lambda rng, vocabulary: vocabulary.word(rng).capitalize(),
    "plain": lambda rng, vocabulary: vocabulary.plain_word(rng),
    "name": lambda rng, vocabulary: vocabulary.foreign_name(rng),
    "token": lambda rng, vocabulary: vocabulary.token(rng),
    "url": lambda rng, vocabulary: vocabulary.address(rng, rng.randint(1, 3)),
    "sentence": lambda rng, vocabulary: vocabulary.sentence(rng),
    "place": lambda rng, vocabulary: vocabulary.place(rng),
    "area": lambda rng, vocabulary: " ".join(vocabulary.place(rng).split()[-2:]),
}
_FIELD = re.compile(r"\{(\w+)\}")


def phrase(rng: Random, vocabulary: Vocabulary, kind: str = "phrase") -> str:
    """A text in its usual case, with tabs between the cells of a table's row. `kind` is any name in the grammar."""
    if kind.isdigit():
        return digits(rng, int(kind))
    if kind in _DRAWN:
        return _DRAWN[kind](rng, vocabulary)
    template = rng.choice(_GRAMMARS[vocabulary.vietnamese][kind])
    return _FIELD.sub(lambda field: phrase(rng, vocabulary, field[1]), template)
