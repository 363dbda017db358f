"""Made-up receipts. Each starts with its truth: vendor, date, currency, total and perhaps tax. ^ marks large type."""

RECEIPTS = {
    "supermarket with a table of taxes": """
FRISCHO | 2019-06-04 | EUR | 12.47 | 1.29
^FRISCHO
Inh. Karl Brandt
Lindenstr. 12
04109 Leipzig
UID Nr.: DE812706034
                         EUR
MILCH                    1,09 B
BROT                     2,49 B
WEIN                     4,99 A
KAESE                    3,90 B
^SUMME       EUR        12,47
Geg. BAR     EUR        20,00
Rückgeld BAR EUR         7,53
Steuer %    Netto    Steuer    Brutto
A= 19,0%     4,19      0,80      4,99
B=  7,0%     6,99      0,49      7,48
Gesamtbetrag   11,18   1,29     12,47
04.06.2019    18:02    Bon-Nr.:4411
Sammeln Sie Punkte auf www.punktefix.de
""",
    "card slip": """
Parkhaus am Dom | 2018-11-02 | EUR | 6.50
-K-U-N-D-E-N-B-E-L-E-G-
Parkhaus am Dom
Domplatz 3
99084 Erfurt
Terminal-ID    54011234
Kartenzahlung
MasterCard
^EUR 6, 50
gültig bis    09/22
Datum 02.11.18    14:31 Uhr
Zahlung erfolgt
Kartenfix Payment GmbH
""",
    "bakery under a slogan": """
Bäckerei Sonnig | 2020-01-09 | EUR | 3.35
Frisch aus dem Ofen seit 1921!
Bäckerei Sonnig
Filiale 12 Hauptbahnhof
2 x Brezel      1,70
Kaffee          1,65
Total           3,35
Bar             5,00
Zurück          1,65
enth. MwSt 7%   0,22
Verkäufer: Anna
09.01.20 07:12
""",
    "train ticket": """
Nordland Bahn GmbH | 2019-03-12 | EUR | 23.40
Fahrkarte
Einzelfahrt Erwachsene
2. Klasse
Gültig am 12.03.2019
von Kiel Hbf
nach Hamburg Hbf
Preis    ***23,40 EUR
inkl. 19% MwSt
Es gelten die Bedingungen der
Nordland Bahn GmbH
12.03.19 08:14 Automat 4471
""",
    "hotel bill that is settled": """
Hotel Seeblick | 2019-09-14 | EUR | 214.00
^Hotel Seeblick
Herrn
Max Beispiel
Ringstraße 4
53111 Bonn
Anreise:    12.09.2019
Abreise:    14.09.2019
Rechnung Nr. 4471        Datum: 14.09.2019
12.09.19    Übernachtung     95,00
12.09.19    Frühstück        12,00
13.09.19    Übernachtung     95,00
13.09.19    Frühstück        12,00
14.09.19    Mastercard     -214,00
Total        214,00
Offener Saldo    0,00 EUR
www.hotel-seeblick.de
""",
    "Swiss, with euros too": """
Kiosk Alpina | 2019-02-08 | CHF | 12.80
Kiosk Alpina
Bahnhofplatz 1
3011 Bern
Sandwich        7.90
Wasser          4.90
^Total CHF      12.80
Total in EUR    11.64
Bar             20.00
Rückgeld         7.20
MWST 2.5%        0.31
08.02.2019 12:40
""",
    "Czech, with an offer to convert": """
Restaurace U Lípy | 2019-05-06 | CZK | 486.00
Restaurace
U Lípy
Vodičkova 12, 110 00 Praha 1
DIČ: CZ27082440
Guláš          289,00
Pivo           197,00
Celkem         486,00 Kč
Exchange rate 1 EUR = 24,30
Total amount    EUR 20,00
I accept to pay in EUR
Transaction currency EUR
06.05.2019 20:11
""",
    "Swedish, rounded to crowns": """
Livs Hörnan | 2019-05-02 | SEK | 87.00
Välkommen till Livs Hörnan
Org.nr 556123-4567
Mjölk          14,90
Ost            72,50
Summa          87,40
Öresavrundning    -0,40
Kontant        87,00
Moms 12%        9,36
2019-05-02 17:20
""",
    "Danish": """
Café Havnen | 2022-08-03 | DKK | 95.00
Café Havnen
Strandgade 14
1401 København K
Kaffe         45,00 kr
Kage          50,00 kr
I alt         95,00 kr
Heraf moms    19,00
03-08-2022 10:15
""",
    "Norwegian": """
Fjordmat AS | 2021-07-05 | NOK | 129.00
Salgskvittering
Fjordmat AS
Org.nr 912 345 678 MVA
05.07.2021 13:02
Fiskesuppe     129,00
Totalt         kr 129,00
Bank           129,00
""",
    "Croatian, in kuna": """
Konoba Galeb | 2018-07-09 | HRK | 164.00
Konoba Galeb
Obala kralja Petra 5, Zadar
OIB: 12345678901
Račun br. 551/1/1
Riba           140,00
Voda            24,00
^UKUPNO kn     164,00
PDV 25%    131,20    32,80
Datum: 09.07.2018 21:04
""",
    "Polish": """
Sklep Jagoda Sp. z o.o. | 2020-02-25 | PLN | 9.48 | 1.09
Sklep Jagoda Sp. z o.o.
ul. Długa 5
80-827 Gdańsk
NIP 583-000-11-22
2020-02-25        nr wydr. 1123
PARAGON FISKALNY
Woda     1 x3,49    3,49A
Bułka    1 x5,99    5,99B
PTU A 23,00%     0,65
PTU B 8,00%      0,44
SUMA PTU         1,09
^SUMA PLN        9,48
""",
    "Hungarian, without decimals": """
Kék Duna Kft. | 2019-10-04 | HUF | 3450.00
Kék Duna Kft.
1052 Budapest, Váci utca 9.
Adószám: 12345678-2-41
NYUGTA
Leves          1 250
Főétel         2 200
^ÖSSZESEN:     3 450 Ft
Készpénz       5 000 Ft
Visszajáró     1 550 Ft
2019.10.04. 13:20
""",
    "French": """
Le Petit Zinc | 2019-04-05 | EUR | 31.50 | 3.43
Bienvenue chez
Le Petit Zinc
14 rue des Martyrs
75009 PARIS
Table 4    2 couverts
Plat du jour     24,00
Vin               7,50
Total HT         28,07
TVA 10%           2,18
TVA 20%           1,25
^TOTAL TTC       31,50
Soit par couvert    15,75
05/04/2019 13:10
""",
    "Italian": """
BAR CENTRALE | 2021-09-03 | EUR | 4.70
BAR CENTRALE
di Rossi Mario
Via Roma 12
P.IVA 01234567890
DOCUMENTO COMMERCIALE
di vendita o prestazione
Caffe            1,20
Panino           3,50
TOTALE COMPLESSIVO    4,70
di cui IVA       0,43
Pagamento contante    5,00
Resto            0,30
03-09-2021 08:15
""",
    "London taxi": """
Thames Cabs | 2019-08-02 | GBP | 26.40
** CARDHOLDER COPY **
Thames Cabs
London
02/08/19 22:41
VISA DEBIT
SALE
Fare          £24.00
Gratuity      £2.40
TOTAL         £26.40
Please retain for your records
""",
    "British, whose pound sign is lost": """
Greenfields | 2018-03-07 | GBP | 5.75
^Greenfields
Fresh food, every day
Station Road 0345 123 4567
VAT NO: 660 4548 36
SANDWICH        3.50
JUICE           2.25
2 BALANCE DUE    5.75
Mastercard      5.75
CHANGE          0.00
Total points earned    5
07/03/18 12:20
""",
    "Irish": """
Murphy's Bar | 2019-11-08 | EUR | 11.40
Murphy's Bar
12 Dame Street
Dublin 2
08/11/2019 21:03
2 Stout       11.40
Total         11.40
VAT 23%        2.13
""",
    "American, with proposed tips": """
Blue Fox Grill | 2019-12-03 | USD | 43.30
Welcome to Blue Fox Grill!
Store #0412
Server: Kim        12/03/2019
Table 12/1         7:41 PM
Burger          18.00
Steak           22.00
Subtotal        40.00
Tax              3.30
^Total          43.30
Suggested gratuity
18% Tip 7.20    Total 50.50
20% Tip 8.00    Total 51.30
""",
    "American, whose logo is unread": """
Corner Drug | 2018-07-05 | USD | 7.58
#04231 500 GEARY ST
SAN FRANCISCO, CA 94102
415-555-0134
221 8841 0021 07/05/2018 9:12 AM
WATER            1.99
SNACK            4.99
SUBTOTAL         6.98
SALES TAX A=8.5%    0.60
TOTAL            7.58
CASH            10.00
CHANGE           2.42
RETURN BY 08/04/2018
THANK YOU FOR SHOPPING AT CORNER DRUG
""",
    "American, with a tip": """
Pier Seven Cafe | 2019-05-08 | USD | 25.60
Pier Seven Cafe
Oakland, CA
5/8/19, 1:02 PM
Amount         $21.60
Total          $21.60
Tip             $4.00
Total          $25.60
""",
    "Canadian, rounded to five cents": """
Maple Mart | 2018-08-27 | CAD | 11.20 | 1.20
Maple Mart - Robson
Vancouver BC
604-555-0188
Socks           9.99
Subtotal        9.99
GST 5%          0.50
PST 7%          0.70
Total          $11.19
Rounded        $11.20
Cash           $20.00
Change          $8.80
2018/08/27 15:02
www.maplemart.ca
""",
    "Australian": """
Bondi Beans | 2023-02-06 | AUD | 9.50
TAX INVOICE
Bondi Beans
ABN 12 345 678 901
06/02/2023 8:02 AM
Flat white      $4.50
Muffin          $5.00
Total           $9.50
Includes GST    $0.86
EFTPOS          $9.50
""",
    "Hong Kong": """
Golden Noodle | 2018-10-09 | HKD | 96.80
Golden Noodle
Shop 12, 88 Nathan Road, Kowloon
09/10/2018 19:22
Noodles         $58.0
Tea             $30.0
Sub-total       $88.0
10% Service      $8.8
^Total          $96.8
Octopus         $96.8
""",
    "Chinese": """
好味道餐饮有限公司 | 2018-10-15 | CNY | 68.00
欢迎光临
好味道餐饮有限公司
单号：00123
时间：2018-10-15 12:31
牛肉面     2     56.00
可乐       2     12.00
合计：          ¥68.00
现金：         ¥100.00
找零：          ¥32.00
""",
    "Japanese": """
さくら書店 | 2023-04-02 | JPY | 1650.00
領収書
^さくら書店
東京都新宿区西新宿1-2-3
2023年4月2日(日) 14:05
文庫本         ¥1,500
小計           ¥1,500
消費税10%        ¥150
^合計          ¥1,650
お預り         ¥2,000
お釣り           ¥350
""",
    "Dutch parking": """
Stadsparkeren | 2019-10-08 | EUR | 12.50
KWITANTIE
Stadsparkeren
Inrit    08-10-2019 09:12
Uitrit   08-10-2019 11:40
Betaald         € 12,50
Waarvan BTW 21%    € 2,17
""",
    "a name over a branch's number": """
Quick Bite | 2019-09-17 | EUR | 8.90
Su pedido
^047
Quick Bite Tienda 2210
Avda. de América 4
28002 Madrid
17/09/2019 14:01
Menu            8,90
Base imponible    8,09
IVA 10%         0,81
Tarjeta         8,90
""",
    "a name that only the web address has": """
Sparfuchs | 2019-01-17 | EUR | 2.18
Am Markt 3
06108 Halle
Mo-Sa 7-21 Uhr
Wasser        0,19 A
Brot          1,99 B
zu zahlen     2,18
17.O1.19    18:40
www.sparfuchs.de
""",
    "a name and its address on one line": """
Buchladen Eule | 2019-12-20 | EUR | 14.00
Buchladen Eule - Hauptstr. 5 - 53111 Bonn
Ein Ort für Leser
Roman         14,00
Summe         14,00
Umtausch mit Bon ist möglich nur noch am 07.01.2020
20.12.2019
""",
    "a till that glues its date": """
Harbor Coffee | 2019-12-01 | USD | 5.41
Harbor Coffee
Airport Terminal 3
Chk 4411    Dec01'19 06:20AM
1 Latte        5.00
Visa           5.41
Subtotal       5.00
Tax            0.41
Payment        5.41
""",
    "a number in the name, and a time glued to the date": """
Studio 21 | 2018-07-28 | EUR | 30.00
Studio 21
Marktgasse 8
1010 Wien
Haarschnitt    30,00
Summe          30,00
28.07.1819:10
""",
    "a whole total among taxes with cents": """
Potraviny Lev | 2019-05-07 | CZK | 121.00 | 21.00
Potraviny Lev
Husova 14/2, Brno
Pivo           121,00
Celkem         121 Kč
DPH 21%    100,00    21,00
7.5.2019 10:02
""",
    "a ticket with nothing but a price": """
Museum am Fluss | 2020-08-15 | EUR | 9.00
Eintrittskarte
Museum am Fluss
15.08.2020 10:30
Erwachsener     9,00 €
Nr. 20.114
""",
    "a hotel folio with no date of its own": """
Grand Plaza Hotel | 2018-08-30 | CAD | 412.34
^Grand Plaza Hotel
1128 West Georgia Street
Vancouver, BC V6E 0A8
Mr John Doe
Germany
Room No. : 1204
Arrival : 08-28-18
Departure : 08-30-18
Date    Description    Charges    Credits
08-28-18    Room Charge    175.00
08-28-18    Room Tax    31.17
08-29-18    Room Charge    175.00
08-29-18    Room Tax    31.17
08-30-18    Mastercard              412.34
Total    412.34    412.34
Balance    0.00
""",
    "a cab, with its number under its name": """
Yellow Star Cab | 2018-07-24 | USD | 18.55
--ORIGINAL--
Yellow Star Cab
CAB # 1234
DRIVER # 55123
07/24/18 TR 4411
START    END    MILES
09:12    09:31    3.2
FARE : $ 15.05
EXTRA: $ 0.00
TIP : $ 3.50
TOTAL: $ 18.55
""",
    "a branch's bare number": """
Pressbutik | 2019-05-04 | SEK | 45.00
Pressbutik 4108
Centralstationen
Org nr: 969712-3456
Kvitto 4411    19-05-04 08:12
Kaffe        25,00
Bulle        20,00
Total        45,00
Moms%    Moms    Netto    Brutto
12,00    4,82    40,18    45,00
Mottaget Kontokort    45,00
""",
    "a table of taxes that has a total too": """
Buurtsuper | 2019-10-06 | EUR | 4.35
Buurtsuper
Filiaal 1342
020-1234567
AANTAL OMSCHRIJVING    PRIJS    BEDRAG
1 WATER        1,09
1 BROOD        3,76
2 SUBTOTAAL    4,85
BONUS         -0,50
UW VOORDEEL    0,50
TOTAAL         4,35
BETAALD MET:
PINNEN         4,35
BTW    OVER    EUR
9%     3,99    0,36
TOTAAL    3,99    0,36
11:02    6-10-2019
""",
}
