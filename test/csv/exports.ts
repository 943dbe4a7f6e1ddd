/** Invented accounts and funds, laid out as brokers and fund houses export them. */

/** Each holds 100 OAK and 100 ELM. */
export const POSITIONS = {
  fidelity: `\uFEFFAccount Number,Account Name,Symbol,Description,Quantity,Last Price,Last Price Change,Current Value,Today's Gain/Loss Dollar,Total Gain/Loss Percent,Percent Of Account,Cost Basis Total,Average Cost Basis,Type
Z11,Individual,SPAXX**,HELD IN MONEY MARKET,,,,$320.00,,,5.66%,,,Cash,
Z11,Individual,OAK,OAK INC,60,$50.00,+$0.10,"$3,000.00",+$6.00,+20.48%,56.60%,"$2,490.00",$41.50,Cash,
Z11,Individual,ELM,ELM INC,100,$20.00,-$0.10,"$2,000.00",-$10.00,-16.67%,37.74%,"$2,400.00",$24.00,Margin,
Z11,Individual,Pending Activity,,,,,-$20.00,,,,,,,
Z22,ROTH IRA,OAK,OAK INC,40,$50.00,+$0.10,"$2,000.00",+$4.00,--,100.00%,--,--,Cash,

"This list is for your own use; it is no statement, and may not be passed on."

"Date downloaded Jun-28-2024 6:21 p.m ET"
`,
  schwab: `"Positions for All-Accounts as of 04:10 PM ET, 06/28/2024"

"Individual ...111"
"Symbol","Description","Qty (Quantity)","Price","Price Chng % (Price Change %)","Mkt Val (Market Value)","Cost Basis","Ratings","Reinvest?","% of Acct (% of Account)","Security Type",
"OAK","OAK INC","60","$50.00","0.2%","$3,000.00","$2,490.00","A","No","57%","Equity",
"ELM","ELM INC","100","$20.00","-0.5%","$2,000.00","$2,400.00","C","No","38%","Equity",
"Cash & Cash Investments","--","--","--","--","$250.00","--","--","--","5%","Cash and Money Market",
"Account Total","--","--","--","--","$5,250.00","$4,890.00","--","--","--","--",

"Roth IRA ...222"
"Symbol","Description","Qty (Quantity)","Price","Price Chng % (Price Change %)","Mkt Val (Market Value)","Cost Basis","Ratings","Reinvest?","% of Acct (% of Account)","Security Type",
"OAK","OAK INC","40","$50.00","0.2%","$2,000.00","Incomplete","A","Yes","98%","Equity",
"Cash & Cash Investments","--","--","--","--","$50.00","--","--","--","2%","Cash and Money Market",
"Positions Total","","--","--","--","$2,050.00","N/A","--","--","--","--",
`,
  vanguard: `Account Number,Investment Name,Symbol,Shares,Share Price,Total Value,
111,OAK INC,OAK,60,50,3000,
111,ELM INC,ELM,100,20,2000,
111,FEDERAL MONEY MARKET FUND,VMFXX,300,1,300,

222,OAK INC,OAK,40,50,2000,



Account Number,Trade Date,Settlement Date,Transaction Type,Transaction Description,Investment Name,Symbol,Shares,Share Price,Principal Amount,Net Amount,Account Type,
111,2024-03-01,2024-03-05,Sell,Sell,FIR INC,FIR,-10,78,780,780,CASH,
111,2024-03-04,2024-03-06,Buy,Buy,OAK INC,OAK,10,48,-480,-480,CASH,
111,2024-03-04,2024-03-06,Buy,Buy,ELM INC,ELM,10,21,-210,-210,CASH,
`,
  etrade: `Account Summary
Account,Net Account Value,Total Gain $,Total Gain %,Cash Purchasing Power
"Brokerage -1111",7300.00,230.00,3.40,300.00

View Summary - All Positions
Filters applied:
Symbol,Security type(s),Sort by,Sort order,
,All,Symbol,Asc,

Symbol,Last Price $,Change $,Change %,Qty #,Price Paid $,Day's Gain $,Total Gain $,Value $
OAK,50.00,0.10,0.20,100.0000,43.7000,10.0000,630.0000,5000.0000
     03/01/2022,50.00,0.10,0.20,60.0000,41.5000,6.0000,510.0000,3000.0000
     09/15/2023,50.00,0.10,0.20,40.0000,47.0000,4.0000,120.0000,2000.0000
ELM,20.00,-0.10,-0.50,100.0000,24.0000,-10.0000,-400.0000,2000.0000
CASH,,,,,,,,300.00,
TOTAL,,,,,6770.00,.00,230.00,7300.00,

Generated at Jun 28 2024 04:10 PM ET
`,
  interactiveBrokers: `Statement,Header,Field Name,Field Value
Statement,Data,Period,"June 28, 2024"
Net Asset Value,Header,Asset Class,Prior Total,Current Long,Current Short,Current Total,Change
Net Asset Value,Data,Stock,6900,7000,0,7000,100
Mark-to-Market Performance Summary,Header,Asset Category,Symbol,Prior Quantity,Current Quantity,Prior Price,Current Price,Code
Mark-to-Market Performance Summary,Data,Stocks,OAK,90,100,49,50,
Mark-to-Market Performance Summary,Data,Stocks,ELM,100,100,21,20,
Mark-to-Market Performance Summary,Data,Stocks,FIR,10,0,78,--,
Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Open,Quantity,Mult,Cost Price,Cost Basis,Close Price,Value,Unrealized P/L,Code
Open Positions,Data,Summary,Stocks,USD,OAK,-,100,1,43.7,4370,50,5000,630,
Open Positions,Data,Lot,Stocks,USD,OAK,"2022-03-01, 10:15:00",60,,41.5,2490,50,3000,510,LT
Open Positions,Data,Lot,Stocks,USD,OAK,"2023-09-15, 11:30:00",40,,47,1880,50,2000,120,ST
Open Positions,Data,Summary,Stocks,USD,ELM,-,100,1,24,2400,20,2000,-400,
Open Positions,Total,,Stocks,USD,,,,,,6770,,7000,230,
Codes,Header,Code,Meaning
Codes,Data,LT,Long term
Forex Balances,Header,Asset Category,Currency,Description,Quantity,Cost Price,Close Price,Value in USD,Code
Forex Balances,Data,Forex,USD,EUR,15,1.1,1.07,16.05,
Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Proceeds,Code
Trades,Data,Order,Stocks,USD,FIR,"2024-06-03, 10:00:00",-10,78,780,C;P
Trades,Data,Order,Stocks,USD,OAK,"2024-06-03, 10:01:00",10,49,-490,O;P
Transfers,Header,Asset Category,Currency,Symbol,Date,Type,Direction,Qty,Market Value,Code
Transfers,Data,Stocks,USD,FIR,2024-01-05,ACATS,In,10,770,
`,
  degiro: `Product,Symbol/ISIN,Amount,Closing,Local value,,Value in EUR
CASH & CASH FUND & FTX CASH (EUR),,,,EUR,"300,00","300,00"
OAK INC,OAK,100,"50,00",EUR,"5000,00","5000,00"
ELM INC,ELM,100,"20,00",EUR,"2000,00","2000,00"
`,
};

export const DUTCH = `Product,Symbool/ISIN,Aantal,Slotkoers,Lokale waarde,Waarde in EUR
CASH & CASH FUND & FTX CASH (EUR),,,,EUR 300.00,"300,00"
OAK INC,OAK,100,"50,00",EUR 5000.00,"5000,00"
ELM INC,ELM,100,"20,00",EUR 2000.00,"2000,00"
`;

/** Each has OAK, ELM and BRK-B as 5 to 3 to 2, with 98% of its weight. */
export const FUNDS = {
  iShares: `\uFEFFTest Index ETF
Fund Holdings as of,"Jun 28, 2024"
Inception Date,"May 15, 2000"
Shares Outstanding,"1,250,000.00"
Stock,"-"
Cash,"-"
\u00a0
Ticker,Name,Sector,Asset Class,Market Value,Weight (%),Notional Value,Quantity,Price,Location,Currency,Accrual Date
"OAK","OAK INC","Energy","Equity","490,000.00","49.00","490,000.00","9,800.00","50.00","United States","USD","-"
"ELM","ELM INC","Utilities","Equity","294,000.00","29.40","294,000.00","14,700.00","20.00","United States","USD","-"
"BRKB","BARK CLASS B","Energy","Equity","196,000.00","19.60","196,000.00","2,450.00","80.00","United States","USD","-"
"YEW","YEW INC","Energy","Equity","15,000.00","1.50","15,000.00","1,500.00","10.00","United States","USD","-"
"USD","USD CASH","Cash and/or Derivatives","Cash","5,000.00","0.50","5,000.00","5,000.00","100.00","United States","USD","-"
"ESU4","INDEX FUTURE SEP 24","Cash and/or Derivatives","Futures","0.00","0.00","5,500.00","1.00","5,500.00","-","USD","-"
\u00a0
"These figures belong to the manager of the fund (the "Manager") and to those who supply it, and they may change at any time.
They are no advice."
`,
  spdr: `Fund Name:,Test Index ETF Trust,,,,,,
Ticker Symbol:,TST,,,,,,
Holdings:,As of 28-Jun-2024,,,,,,
,,,,,,,
Name,Ticker,Identifier,SEDOL,Weight,Sector,Shares Held,Local Currency
OAK INC,OAK,000000101,2000011,49,-,9800,USD
ELM INC,ELM,000000202,2000022,29.4,-,14700,USD
BARK CL B,BRK.B,000000303,2000033,19.6,-,2450,USD
YEW INC,YEW,000000404,2000044,1.5,-,1500,USD
US DOLLAR,-,999USDZ92,-,0.5,-,5000,USD
,,,,,,,
"Holdings may change, and are no advice to buy or sell.",,,,,,,
`,
  invesco: `Fund Ticker,Security Identifier,Holding Ticker,Shares/Par Value,MarketValue,Weight,Name,Class of Shares,Sector,Date
TST,000000101,OAK ,"9,800","490,000.00",49.000,Oak Inc,Common Stock,Energy,06/28/2024
TST,000000202,ELM ,"14,700","294,000.00",29.400,Elm Inc,Common Stock,Utilities,06/28/2024
TST,000000303,BRK/B ,"2,450","196,000.00",19.600,Bark Inc,Common Stock,Energy,06/28/2024
TST,000000404,YEW ,"1,500","15,000.00",1.500,Yew Inc,Common Stock,Energy,06/28/2024
TST,CASHUSD00,,"5,000","5,000.00",0.500,US Dollars,Currency,,06/28/2024
`,
  vanguard: `Holdings details

Test Index ETF (TST)

Equity,as of 06/30/2024

,SEDOL,HOLDINGS,TICKER,% OF FUNDS*,SECTOR,COUNTRY,MARKET VALUE*,SHARES
,2000011,Oak Inc,OAK,49.00%,Energy,US,"$490,000.00","9,800"
,2000022,Elm Inc,ELM,29.40%,Utilities,US,"$294,000.00","14,700"
,2000033,Bark Inc,BRK.B,19.60%,Energy,US,"$196,000.00","2,450"
,2000044,Yew Inc,YEW,1.50%,Energy,US,"$15,000.00","1,500"
,---,Ash Inc Rights,---,<0.01%,---,US,$12.00,40

Fixed income,as of 06/30/2024

Short-term reserves,as of 06/30/2024

,SEDOL,HOLDINGS,TICKER,% OF FUNDS*,MARKET VALUE*
,---,US Dollar,---,0.50%,"$5,000.00"

* Weights are rounded, and may not add up.
`,
};
